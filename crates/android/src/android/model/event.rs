//! The parts of a model: places, the events that happen in them, and the links that events follow.

use std::fmt;

use serde::Serialize;

use crate::{
    android::{dex::MethodId, flow::Obstacle, framework::Via},
    scenario::Widget,
};

/// An index into [`Model::places`](super::Model::places).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PlaceId(pub usize);

/// An index into [`Model::events`](super::Model::events).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct EventId(pub usize);

/// What a place is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PlaceKind {
    Application,
    Activity,
    Alias,
    Fragment,
    Dialog,
    Service,
    Receiver,
    Provider,
}

/// A screen or a component.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// A component's name, or for a fragment or a dialog, that of its host, `#` and its own.
    pub name: String,
    /// What it is.
    pub kind: PlaceKind,
    /// Its class, such as `com.example.Main`.
    pub class: String,
    /// The component that shows it, or else itself.
    pub host: PlaceId,
    /// The activity in which it appears, as `package/class`.
    pub window: Option<String>,
    /// The widgets on it that have an id or a text.
    pub widgets: Vec<Widget>,
    /// Its entry in the manifest.
    pub component: Option<usize>,
}

/// What sets an event off.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// The place is created.
    Open,
    /// The user touches a widget, with the gesture that the callback's name tells.
    Touch(Widget),
    /// The user types into a widget.
    Type(Widget),
    /// The user presses a key, given by its name or number.
    Key(String),
    /// The device is turned.
    Rotate,
    /// The user comes back from another activity, with the back key.
    Return,
    /// Another activity closes with `RESULT_OK`.
    Result,
    /// A service is started with this action, or with any that it does not test for.
    Start(Option<String>),
    /// A service is bound.
    Bind,
    /// A service is stopped.
    Stop,
    /// A broadcast arrives.
    Receive {
        /// Its action, if the receiver asks for one.
        action: Option<String>,
        /// Whether only the app itself can send it.
        is_local: bool,
    },
    /// A provider is queried or written to.
    Access(Via),
    /// No step is known to bring it about.
    Hidden(Obstacle),
}

/// Something that happens in a place, with the code that it runs.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// Where it happens.
    pub place: PlaceId,
    /// What sets it off.
    pub cause: Cause,
    /// The callback that reacts, such as `onClick`.
    pub callback: String,
    /// The event that makes this one possible: the place's opening, or whatever registered the listener.
    pub after: Option<EventId>,
    /// What the user does on the screen just before it, such as opening a drawer or filling a form.
    pub preparations: Vec<Preparation>,
    /// What it leads to.
    pub links: Vec<Link>,
    /// Whether it may wipe data or lock the device, itself or through its links. No step sets it off.
    pub is_destructive: bool,
    /// The methods that it may run, sorted.
    pub methods: Vec<MethodId>,
    /// Those of them that it runs whatever the data, sorted.
    pub certain: Vec<MethodId>,
    /// The targets of the links that it follows only on some condition.
    pub conditional: Vec<PlaceId>,
    /// The resources that it loads or follows.
    pub resources: Vec<u32>,
    /// Whether it sets the activity's result to `RESULT_OK`.
    pub succeeds: bool,
    /// Whether its widget may be hidden or disabled, with no step known that changes that.
    pub may_be_unusable: bool,
    /// What it has to do with the rows of lists.
    pub rows: Rows,
}

/// An event's part in the lists on its screen, which may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    /// Whether its widget is a row or lies in one.
    pub needs_one: bool,
    /// Whether it stores a record, or adds an item to a list.
    pub adds_one: bool,
    /// Those of its methods that make rows, sorted.
    pub methods: Vec<MethodId>,
}

/// An input that prepares another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Preparation {
    pub input: EventId,
    /// Whether it is left out when the widget of the other input is showing and enabled already.
    pub only_if_hidden: bool,
}

/// A request to Android that involves another place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Link {
    /// The kind of request.
    pub via: Via,
    /// The other place. A notification's is the component that posts it.
    pub target: PlaceId,
    /// The events that follow there.
    pub events: Vec<EventId>,
    /// What a pending intent waits for.
    pub delay: Option<Delay>,
}

/// What a pending intent waits for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Delay {
    /// A tap in a notification, on this text if it is known.
    Notification(Option<String>),
    /// An alarm, an app widget or another app.
    Pending,
}

impl fmt::Display for PlaceKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl PlaceKind {
    /// Whether the user sees it.
    pub fn is_screen(self) -> bool {
        matches!(self, Self::Activity | Self::Alias | Self::Fragment | Self::Dialog)
    }
}

impl Event {
    /// An event whose code has not been followed yet.
    pub fn new(place: PlaceId, cause: Cause, callback: &str, after: Option<EventId>) -> Self {
        Self {
            place,
            cause,
            callback: callback.into(),
            after,
            preparations: Vec::new(),
            links: Vec::new(),
            is_destructive: false,
            methods: Vec::new(),
            certain: Vec::new(),
            conditional: Vec::new(),
            resources: Vec::new(),
            succeeds: false,
            may_be_unusable: false,
            rows: Rows::default(),
        }
    }
}

impl Cause {
    /// The widget that the user acts on.
    pub fn widget(&self) -> Option<&Widget> {
        match self {
            Self::Touch(widget) | Self::Type(widget) => Some(widget),
            _ => None,
        }
    }

    /// The action of the intent that arrives.
    pub fn action(&self) -> Option<&str> {
        match self {
            Self::Start(action) | Self::Receive { action, .. } => action.as_deref(),
            _ => None,
        }
    }

    /// Whether the user brings it about on a screen.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Self::Touch(_) | Self::Type(_) | Self::Key(_) | Self::Rotate | Self::Return | Self::Result
        )
    }
}
