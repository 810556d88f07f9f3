//! The steps that bring events about: what a user does on a screen, and what the adb shell does from outside.

use itertools::Itertools;

use crate::{
    android::{
        Cause, Delay, EventId, Model, PlaceId, PlaceKind, Via,
        apk::manifest::{Component, Filter, MAIN, PathRule},
        framework::{broadcasts, tile},
    },
    scenario::{Action, Intent, Step, Widget},
};

/// How the permissions begin that only Android holds, to bind a service.
const BIND: &str = "android.permission.BIND_";
/// The window of the notification shade.
const SHADE: &str = "com.android.systemui/NotificationShade";

/// What a route pays for each kind of move. It takes the user's way where there is one, and root last.
pub(super) mod cost {
    pub const INPUT: u32 = 1;
    /// A link that the app follows only on some condition, or an input on a widget that may be hidden or disabled.
    pub const CONDITIONAL: u32 = 5;
    pub const NOTIFICATION: u32 = 50;
    pub const SHELL: u32 = 200;
    pub const ROOT: u32 = 100_000;
}

/// Steps, maybe none, that bring events about once another has happened.
#[derive(Clone)]
pub(super) struct Move {
    /// None for a move from outside the app.
    pub from: Option<EventId>,
    pub to: Vec<EventId>,
    pub steps: Vec<Step>,
    pub cost: u32,
}

impl Move {
    /// Whether the app makes it by itself, and only on some condition.
    pub fn is_conditional(&self) -> bool {
        self.steps.is_empty() && self.cost > 0
    }

    pub fn needs_root(&self) -> bool {
        self.cost >= cost::ROOT
    }
}

fn shell(intent: Intent, trigger: Vec<Vec<String>>) -> Action {
    Action::SystemEvent { intent, trigger }
}

impl Model<'_> {
    pub(super) fn moves(&self) -> Vec<Move> {
        let is_early = |event: &EventId| {
            let place = &self[self[*event].place];
            self[*event].cause == Cause::Open
                && matches!(place.kind, PlaceKind::Application | PlaceKind::Provider)
        };
        let with_process = self.event_ids().filter(is_early).collect_vec();
        let by_place = self.event_ids().into_group_map_by(|&event| self[event].place);
        let mut moves = Vec::new();
        for event in self.event_ids() {
            if let Some(mut own) = self.own_move(event) {
                if self[event].after.is_some_and(|after| self[after].is_destructive) {
                    continue;
                }
                if own.from.is_none() {
                    own.to.extend(self[event].after.iter().chain(&with_process));
                }
                moves.push(own);
            }
            self.link_moves(event, &by_place[&self[event].place], &mut moves);
        }
        moves
    }

    /// The move that brings an event about directly.
    pub(super) fn own_move(&self, id: EventId) -> Option<Move> {
        let event = Some(&self[id]).filter(|event| !event.is_destructive)?;
        let mut steps = match event.cause {
            Cause::Return => {
                // The window of another app is not known.
                let source = self.started(event.after?).next().and_then(|place| self[place].window.clone());
                vec![Step::new(source, self.destination(id), Action::PressKey { key: "back".into() })]
            }
            Cause::Result => {
                let mut steps =
                    self.started(event.after?).find_map(|activity| self.steps_to_succeed(activity))?;
                steps.last_mut()?.target = self.destination(id);
                steps
            }
            _ if event.cause.is_input() => self.input_steps(id)?,
            _ => return self.outside_move(id),
        };
        steps.last_mut()?.gives_result = matches!(event.cause, Cause::Return | Cause::Result);
        let taken = steps.iter().filter(|step| step.reveals.is_none()).count() as u32;
        let cost = cost::INPUT * taken + cost::CONDITIONAL * u32::from(event.may_be_unusable);
        Some(Move { from: event.after, to: vec![id], cost, steps })
    }

    /// The step for an input on a screen, after those that prepare it.
    fn input_steps(&self, event: EventId) -> Option<Vec<Step>> {
        let step = |(id, reveals): (EventId, Option<&Widget>)| {
            let (event, place) = (&self[id], &self[self[id].place]);
            let action = match &event.cause {
                Cause::Touch(widget) => {
                    Action::Touch { callback: event.callback.clone(), widget: widget.clone() }
                }
                Cause::Type(widget) => {
                    Action::TypeText { widget: widget.clone(), text: widget.sample_text().into() }
                }
                Cause::Key(key) => Action::PressKey { key: key.clone() },
                Cause::Rotate => shell(Intent::default(), broadcasts::words(broadcasts::ROTATE)),
                _ => return None,
            };
            let screen = (place.host != event.place).then(|| place.name.clone());
            let step = Step::new(Some(place.window.clone()?), self.destination(id), action);
            Some(Step { screen, reveals: reveals.cloned(), ..step })
        };
        self.preparations(event).chain([(event, None)]).map(step).collect()
    }

    /// The app's activities that an event starts at once.
    fn started(&self, event: EventId) -> impl Iterator<Item = PlaceId> {
        let links = self[event].links.iter();
        links.filter(|link| link.via == Via::StartActivity && link.delay.is_none()).map(|link| link.target)
    }

    /// The fewest steps that close an activity with `RESULT_OK`, once it is open.
    fn steps_to_succeed(&self, activity: PlaceId) -> Option<Vec<Step>> {
        let own = self.event_ids().filter(|&event| self[self[event].place].host == activity).collect_vec();
        let closes = |&&event: &&EventId| {
            let event = &self[event];
            let is_back = matches!(&event.cause, Cause::Key(key) if key == "back");
            event.succeeds && (is_back || event.links.iter().any(|link| link.via == Via::Finish))
        };
        own.iter().filter(closes).filter_map(|&event| self.steps_within(event, &own)).min_by_key(Vec::len)
    }

    /// The steps from the opening of an activity to one of its `own` events, which are in order.
    fn steps_within(&self, event: EventId, own: &[EventId]) -> Option<Vec<Step>> {
        let earlier = &own[..own.binary_search(&event).ok()?];
        let shows = |other: &&EventId| self[**other].links.iter().any(|link| link.events.contains(&event));
        match self[event].after {
            _ if self[event].is_destructive => None,
            _ if earlier.is_empty() => Some(Vec::new()),
            None => self.steps_within(*earlier.iter().find(shows)?, earlier),
            Some(after) => Some([self.steps_within(after, earlier)?, self.input_steps(event)?].concat()),
        }
    }

    /// The window that an event ends in, if only one can be.
    fn destination(&self, event: EventId) -> Option<String> {
        let event = &self[event];
        let leaving = event.links.iter().filter(|link| link.delay.is_none());
        let leaving = leaving.filter(|link| matches!(link.via, Via::StartActivity | Via::Finish));
        match leaving.filter_map(|link| self[link.target].window.as_ref()).unique().at_most_one() {
            Ok(None) if matches!(&event.cause, Cause::Key(key) if key == "back" || key == "home") => None,
            Ok(window) => window.or(self[event.place].window.as_ref()).cloned(),
            Err(_) => None,
        }
    }

    fn outside_move(&self, id: EventId) -> Option<Move> {
        let event = &self[id];
        let is_registered = event.after.is_some_and(|after| self[after].place != event.place);
        let component = self.component(event.place).filter(|_| !is_registered);
        if component.is_some_and(|component| !component.enabled) {
            return None;
        }
        let intent = self.intent(component, event.cause.action());
        let mut is_allowed =
            component.is_none_or(|component| component.exported && component.permission.is_none());
        let mut from = None;
        let action = match event.cause {
            Cause::Open if self[event.place].kind.is_screen() => {
                Action::LaunchActivity(self.launch(component?))
            }
            Cause::Start(Some(ref action)) if action == tile::ACTION => {
                is_allowed = true;
                let trigger = tile::tap(intent.component.as_ref()?);
                shell(intent, trigger)
            }
            // Such a service is written to be bound by Android, and starting it is not how it runs.
            Cause::Start(_) if component?.permission.as_ref().is_some_and(|it| it.starts_with(BIND)) => {
                return None;
            }
            Cause::Start(_) => Action::StartService(intent),
            Cause::Stop => {
                from = event.after;
                let command = vec!["am".into(), "stopservice".into(), "-n".into(), intent.component?];
                shell(Intent::default(), vec![command])
            }
            Cause::Receive { is_local: false, ref action } => {
                from = event.after.filter(|_| is_registered);
                action.as_ref().map(|_| ()).or(component.map(|_| ()))?;
                // Android delivers a broadcast of its own only to a receiver that asks for it, and in a newer app
                // not to one of the manifest.
                let level = self.apk().manifest.target_sdk.min(self.api_level.unwrap_or(u32::MAX));
                let asks = |action: &&str| {
                    component.is_none_or(|own| {
                        own.filter_for(action).is_some() && level < broadcasts::BACKGROUND_LIMITS
                    })
                };
                let trigger = action.as_deref().filter(asks).and_then(broadcasts::trigger);
                is_allowed = trigger.is_some()
                    || is_allowed && !action.as_deref().is_some_and(broadcasts::is_protected);
                shell(intent, trigger.unwrap_or_default())
            }
            Cause::Access(via) => {
                let provider = component?;
                let needed =
                    if via == Via::Query { &provider.read_permission } else { &provider.write_permission };
                is_allowed = provider.exported && needed.is_none();
                shell(Intent::default(), vec![access(via, provider.authorities.first()?)])
            }
            _ => return None,
        };
        let cost = match () {
            () if component.is_some_and(Component::is_launcher) => 0,
            () if is_allowed => cost::SHELL,
            () => cost::ROOT,
        };
        let source = from.and_then(|from| self[self[from].place].window.clone());
        Some(Move {
            from,
            to: vec![id],
            steps: vec![Step::new(source, self.opened_window(id), action)],
            cost,
        })
    }

    fn opened_window(&self, event: EventId) -> Option<String> {
        match self[event].cause {
            Cause::Open => self[self[event].place].window.clone(),
            _ => self.destination(event),
        }
    }

    /// An intent for a component, or for the app's registered receivers.
    fn intent(&self, component: Option<&Component>, action: Option<&str>) -> Intent {
        let package = self.apk().package();
        let filter = component.zip(action).and_then(|(component, action)| component.filter_for(action));
        Intent {
            component: component.map(|component| format!("{package}/{}", component.name)),
            package: component.is_none().then(|| package.into()),
            action: action.map(Into::into),
            data: filter.and_then(sample_uri),
            mime_type: filter.and_then(|filter| filter.types.first()).cloned(),
            ..Intent::default()
        }
    }

    /// An intent like those that an activity is written for.
    pub(crate) fn launch(&self, activity: &Component) -> Intent {
        let actions = || activity.filters.iter().flat_map(|filter| &filter.actions);
        let action = actions().next().filter(|_| actions().all(|action| action != MAIN));
        self.intent(Some(activity), action.map(String::as_str))
    }

    /// The moves along an event's links. `neighbours` are the events of its place.
    fn link_moves(&self, event: EventId, neighbours: &[EventId], moves: &mut Vec<Move>) {
        let is_own = |target: PlaceId| self[self[event].place].host == target;
        for link in self[event].links.iter().filter(|link| !link.events.is_empty()) {
            let (steps, cost) = match (&link.delay, link.via) {
                (Some(Delay::Notification(Some(text))), _) => {
                    (self.tap_notification(text, link.target), cost::NOTIFICATION)
                }
                (Some(_), _) => continue,
                // A service only stops if it runs, so whatever starts it from the same screen comes first.
                (None, Via::StopService | Via::UnbindService) if !is_own(link.target) => {
                    let start =
                        if link.via == Via::StopService { Via::StartService } else { Via::BindService };
                    let starts = |other: &&EventId| {
                        self[**other]
                            .links
                            .iter()
                            .any(|own| (own.via, own.target, &own.delay) == (start, link.target, &None))
                    };
                    if let (Some(&starter), Some(stop)) =
                        (neighbours.iter().find(starts), self.own_move(event))
                    {
                        moves.push(Move { from: Some(starter), to: link.events.clone(), ..stop });
                    }
                    continue;
                }
                (None, _) if self[event].conditional.contains(&link.target) => {
                    (Vec::new(), cost::CONDITIONAL)
                }
                (None, _) => (Vec::new(), 0),
            };
            moves.push(Move { from: Some(event), to: link.events.clone(), steps, cost });
        }
    }

    pub(super) fn tap_notification(&self, text: &str, target: PlaceId) -> Vec<Step> {
        let expand = shell(Intent::default(), broadcasts::words(&["cmd statusbar expand-notifications"]));
        let attributes = [("android:text".into(), text.into())].into();
        let widget = Widget { class: "android.widget.TextView".into(), attributes };
        let tap = Action::Touch { callback: "onClick".into(), widget };
        vec![Step::new(None, None, expand), Step::new(Some(SHADE.into()), self[target].window.clone(), tap)]
    }
}

/// A command that calls a provider. The conditions match no row, so that no data is lost.
fn access(via: Via, authority: &str) -> Vec<String> {
    let rest: &[&str] = match via {
        Via::Insert => &["--bind", "_id:n:"],
        Via::Update => &["--bind", "_id:n:", "--where", "0=1"],
        Via::Delete => &["--where", "0=1"],
        _ => &[],
    };
    let start = ["content".into(), via.to_string(), "--uri".into(), format!("content://{authority}")];
    start.into_iter().chain(rest.iter().map(|&word| word.into())).collect()
}

/// A URI that a filter accepts.
fn sample_uri(filter: &Filter) -> Option<String> {
    let scheme = filter.schemes.first()?;
    let Some((host, port)) = filter.hosts.first() else { return Some(format!("{scheme}:aeting")) };
    let path = match filter.paths.first() {
        Some(PathRule::Exact(path) | PathRule::Prefix(path)) => path.clone(),
        Some(PathRule::Suffix(suffix)) => format!("/{suffix}"),
        Some(PathRule::Pattern(pattern)) => pattern.replace(".*", "a").replace(['\\', '*'], ""),
        None => String::new(),
    };
    let port = port.as_ref().map_or(String::new(), |port| format!(":{port}"));
    Some(format!("{scheme}://{}{port}{path}", host.replace('*', "www")))
}
