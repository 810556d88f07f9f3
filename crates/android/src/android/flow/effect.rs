//! What code asks of Android, and the callbacks by which Android hands it the user's input.

use super::{Context, ObjectId, Obstacle, Slot, Ui, Value};
use crate::android::{dex::MethodId, framework::Via};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    /// Sends an intent, or for a provider a URI.
    Send(Via, Value),
    /// Makes a pending intent, which holds its intent as content.
    Pend(Via, ObjectId),
    /// Sets a property of an intent.
    Set(ObjectId, Slot, Value),
    /// Expects a result: in these callbacks, or with none in `onActivityResult`, with this request code.
    AwaitResult {
        callbacks: Value,
        code: Value,
    },
    /// Sets the activity's result to `RESULT_OK`.
    Succeed,
    /// Binds a service through this connection.
    Connect(ObjectId),
    Register {
        receiver: Value,
        filter: Value,
        is_local: bool,
        /// Whether other apps, and so the shell, may send to it.
        is_exported: bool,
    },
    Listen(Listener),
    /// Loads a layout, menu, preference screen or navigation graph, for a dialog or else for the screen.
    Inflate {
        resource: u32,
        dialog: Option<ObjectId>,
    },
    AddMenuItem(ObjectId),
    /// Shows a fragment or a dialog.
    Show(ObjectId),
    /// Makes a fragment the page that follows another in a pager.
    Page {
        pager: Value,
        before: Option<ObjectId>,
        fragment: ObjectId,
    },
    /// Reads the text of a view.
    ReadText(Value),
    /// Gives a view a visibility.
    SetVisibility(Value, Value),
    /// Enables or disables a view or a menu item.
    SetEnabled(Value, Value),
    /// Gives a list the adapter that makes its rows.
    SetAdapter {
        list: Value,
        adapter: Value,
    },
    /// Makes a toolbar the activity's app bar.
    SetAppBar(Value),
    /// Stores a record in a database, or adds an item to a list on the screen.
    Store,
    OpenDrawer,
    /// Makes the app bar's icon, which gets this description, open the drawer.
    ToggleDrawer(Value),
    /// Hands a resource to Android.
    Use(u32),
    /// Makes a call while it handles an exception.
    Recover(Context),
    /// Follows an action, or goes to a destination, of a navigation graph.
    Navigate(u32),
    /// A call that names no target: `finish`, `notify`, `stopSelf`.
    Signal(Via),
    /// Compares a probe with this.
    Compare(Value),
    Ui(Ui),
    Hide(Obstacle),
    /// Wipes data, or changes the password of the device.
    Destroy,
}

impl Effect {
    pub const RESULT_OK: i64 = -1;

    /// Whether it asks for another screen or component.
    pub fn is_request(self) -> bool {
        matches!(self, Self::Send(..) | Self::Show(_) | Self::Navigate(_) | Self::Ui(Ui::Navigate(_)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Listener {
    /// The view, menu item, preference or dialog.
    pub source: Value,
    pub input: Input,
    /// None for a button that only dismisses its dialog, or that navigates.
    pub callback: Option<(ObjectId, MethodId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Touch,
    Text,
    Key,
    /// The choice of an item of a menu.
    Menu,
    Preference,
    /// A dialog's button, by its number and label.
    Button(i64, Value),
    /// A tap on the navigation icon of a toolbar.
    Icon,
    /// A click that follows a navigation action.
    Navigate(u32),
    Back,
    Hidden(Obstacle),
}

/// Listener interfaces, with the callbacks that wait for the user.
#[rustfmt::skip]
const LISTENERS: &[(&str, Input, &[&str])] = &[
    ("OnClickListener", Input::Touch, &["onClick"]),
    ("OnMultiChoiceClickListener", Input::Touch, &["onClick"]),
    ("OnLongClickListener", Input::Touch, &["onLongClick"]),
    ("OnCreateContextMenuListener", Input::Touch, &["onCreateContextMenu"]),
    ("OnTouchListener", Input::Touch, &["onTouch"]),
    ("OnFocusChangeListener", Input::Touch, &["onFocusChange"]),
    ("OnItemClickListener", Input::Touch, &["onItemClick"]),
    ("OnItemLongClickListener", Input::Touch, &["onItemLongClick"]),
    ("OnItemSelectedListener", Input::Touch, &["onItemSelected"]),
    ("OnChildClickListener", Input::Touch, &["onChildClick"]),
    ("OnGroupClickListener", Input::Touch, &["onGroupClick"]),
    ("OnCheckedChangeListener", Input::Touch, &["onCheckedChanged"]),
    ("OnSeekBarChangeListener", Input::Touch, &["onProgressChanged", "onStartTrackingTouch", "onStopTrackingTouch"]),
    ("OnRatingBarChangeListener", Input::Touch, &["onRatingChanged"]),
    ("OnValueChangeListener", Input::Touch, &["onValueChange"]),
    ("OnDateChangedListener", Input::Touch, &["onDateChanged"]),
    ("OnTimeChangedListener", Input::Touch, &["onTimeChanged"]),
    ("OnTabSelectedListener", Input::Touch, &["onTabSelected", "onTabUnselected", "onTabReselected"]),
    ("TabListener", Input::Touch, &["onTabSelected", "onTabUnselected", "onTabReselected"]),
    ("OnItemSelectedListener", Input::Hidden(Obstacle::System), &["onNothingSelected"]),
    ("OnScrollListener", Input::Touch, &["onScroll", "onScrolled", "onScrollStateChanged"]),
    ("OnPageChangeListener", Input::Touch, &["onPageSelected", "onPageScrolled", "onPageScrollStateChanged"]),
    ("DrawerListener", Input::Touch, &["onDrawerOpened", "onDrawerSlide", "onDrawerStateChanged"]),
    ("DrawerListener", Input::Hidden(Obstacle::System), &["onDrawerClosed"]),
    ("OnButtonCheckedListener", Input::Touch, &["onButtonChecked"]),
    ("OnRefreshListener", Input::Touch, &["onRefresh"]),
    ("OnDateSetListener", Input::Button(-1, Value::EMPTY), &["onDateSet"]),
    ("OnTimeSetListener", Input::Button(-1, Value::EMPTY), &["onTimeSet"]),
    ("TextWatcher", Input::Text, &["onTextChanged", "beforeTextChanged", "afterTextChanged"]),
    ("OnEditorActionListener", Input::Text, &["onEditorAction"]),
    ("OnQueryTextListener", Input::Text, &["onQueryTextChange", "onQueryTextSubmit"]),
    ("OnKeyListener", Input::Key, &["onKey"]),
    ("OnMenuItemClickListener", Input::Menu, &["onMenuItemClick"]),
    ("OnItemSelectedListener", Input::Menu, &["onNavigationItemSelected"]),
    ("OnNavigationItemSelectedListener", Input::Menu, &["onNavigationItemSelected"]),
    ("OnPreferenceClickListener", Input::Preference, &["onPreferenceClick"]),
    ("OnPreferenceChangeListener", Input::Preference, &["onPreferenceChange"]),
    ("OnSharedPreferenceChangeListener", Input::Preference, &["onSharedPreferenceChanged"]),
    ("OnCancelListener", Input::Back, &["onCancel"]),
    ("OnDismissListener", Input::Back, &["onDismiss"]),
    ("ActivityResultCallback", Input::Hidden(Obstacle::Result), &["onActivityResult"]),
    ("", Input::Touch, &["onTouchEvent", "onInterceptTouchEvent", "dispatchTouchEvent", "onSwiped"]),
    ("", Input::Key, &["onKeyDown", "onKeyUp", "onKeyLongPress", "dispatchKeyEvent"]),
    ("", Input::Menu, &["onActionItemClicked", "onMenuItemSelected"]),
    ("", Input::Back, &["handleOnBackPressed", "onBackInvoked"]),
    // These wait for a fault, or for something that no step does.
    ("", Input::Hidden(Obstacle::System), &[
        "onError", "onFailure", "onErrorResponse", "onReceivedError", "onReceivedSslError", "onCancelled", "onUpgrade",
        "onDowngrade", "onLoaderReset", "onAnimationCancel", "onAccuracyChanged", "onProviderDisabled",
        "onProviderEnabled", "onStatusChanged", "onAudioFocusChange", "binderDied", "uncaughtException", "onMove",
        "onDrag", "onDragEvent", "onHover", "onHoverEvent", "onGenericMotion", "onGenericMotionEvent",
        "onTrackballEvent", "onViewRecycled", "onFailedToRecycleView",
    ]),
];

impl Input {
    /// The input that a callback of this name waits for.
    pub fn of(callback: &str) -> Option<Self> {
        let row = LISTENERS.iter().find(|(.., callbacks)| callbacks.contains(&callback));
        row.map(|&(_, input, _)| input).or_else(|| callback.contains("Click").then_some(Self::Touch))
    }

    /// The callbacks of a listener interface, if it is one of those that wait for the user.
    pub(super) fn callbacks(interface: &str) -> Vec<&'static str> {
        let name = interface.rsplit(['/', '$']).next().unwrap_or(interface).trim_end_matches(';');
        let rows = LISTENERS.iter().filter(|&&(listener, ..)| listener == name && !name.is_empty());
        rows.flat_map(|(.., callbacks)| callbacks.iter().copied()).collect()
    }
}
