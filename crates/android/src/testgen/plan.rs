//! From a scenario to its tests: the page objects of its last step, a route to each, and the two missions.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Error, Options, Way,
    statement::{self, Writer},
};
use crate::{
    pages::{SETTINGS, Suite},
    route::{CachingRouter, Condition, Hop, Link, LinkId, LinkStructure, PageId, Query, Router, literal},
    scenario::{Action, Located, Scenario, Step, full_window},
};

/// The longest that a test's name is, before any number.
const NAME_LENGTH: usize = 80;

/// The packages of Android's own windows, in which Monkey is never run.
const SYSTEM: [&str; 2] = ["android", SYSTEM_UI];
const SYSTEM_UI: &str = "com.android.systemui";

/// The statements that take the device to a page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Approach {
    /// The arguments of `heading_for`, unless no page object is aimed at.
    pub heading: Option<String>,
    /// The statements up to the opening of the app.
    pub opening: Vec<String>,
    /// The statements after the app has opened.
    pub hops: Vec<String>,
}

/// All that a test does. Tests with the same missions are duplicates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Missions {
    pub imports: (Vec<String>, Vec<String>),
    pub approach: Approach,
    /// The second mission's approach, when the first has left flags that change it.
    pub second_approach: Option<Approach>,
    /// The scenario's own steps before the last.
    pub steps: Vec<String>,
    pub last_step: Vec<String>,
    /// What the second mission does on arriving.
    pub monkey: Vec<String>,
    /// The app's destructive calls, which keep Monkey out of a build that is not disarmed.
    pub destructive_calls: Vec<String>,
}

pub(super) struct Plan {
    pub name: String,
    pub page: Option<String>,
    pub way: Way,
    pub note: Option<String>,
    pub missions: Missions,
}

/// A route from outside the app, with what was asked of it.
struct Arrival {
    query: Query,
    links: Vec<LinkId>,
}

pub(super) struct Planner<'a> {
    suite: &'a Suite,
    /// Routes over the links that tests can call.
    callable_routes: CachingRouter,
    /// Routes over all links, which show the missing arguments that keep a page out of reach.
    all_routes: OnceLock<CachingRouter>,
    /// The pages whose window has this class's simple name.
    by_activity: FxHashMap<&'a str, Vec<PageId>>,
    /// The entries, each with its page.
    entries: Vec<(LinkId, PageId)>,
    given: Vec<String>,
    options: &'a Options,
}

fn activity(window: &str) -> &str {
    window.rsplit(['.', '/']).next().unwrap_or_default()
}

fn package(window: &str) -> Option<&str> {
    Some(window.split_once('/')?.0.trim())
}

/// The index of the first step that a test replays instead of replacing it with a route. That is the last step, unless
/// the scenario says what it covers or shows. Such a scenario comes from the analysis of an APK, where the steps on
/// the last window prepare the last step. So do those from outside the app, and the step that left the window to which
/// the last one gives a result.
fn lead_in(scenario: &Scenario) -> usize {
    let (steps, last) = (&scenario.steps, scenario.steps.len() - 1);
    if scenario.covers.is_empty() && scenario.shows.is_empty() || steps[last].source.is_none() {
        return last;
    }
    let window = |at: usize| steps[at].source.as_deref().map(full_window);
    let target = steps[last].target.as_deref().filter(|_| steps[last].gives_result).map(full_window);
    let end = (0..=last).rfind(|&at| target.is_some() && window(at) == target).unwrap_or(last);
    // A step that reveals a widget may leave the window and come back, as when it adds an item to an empty list.
    let is_elsewhere = |&at: &usize| window(at) != window(end) && steps[at].reveals.is_none();
    let first = (0..end).rfind(is_elsewhere).map_or(0, |before| before + 1);
    let is_outside = |step: &Step| match &step.action {
        Action::LaunchActivity(intent) => intent.data.is_some(),
        action => matches!(action, Action::StartService(_) | Action::SystemEvent { .. }),
    };
    if steps[..first].iter().any(is_outside) { 0 } else { first }
}

/// The app that a step acts on.
fn package_of(step: &Step) -> Option<&str> {
    let addressed = match &step.action {
        Action::LaunchActivity(intent)
        | Action::StartService(intent)
        | Action::SystemEvent { intent, .. } => {
            intent.component.as_deref().and_then(package).or(intent.package.as_deref())
        }
        _ => None,
    };
    step.source.as_deref().and_then(package).or(addressed).or_else(|| package(step.target.as_ref()?))
}

impl<'a> Planner<'a> {
    pub fn new(suite: &'a Suite, scenarios: &[Located], options: &'a Options) -> Self {
        let mut by_activity = FxHashMap::<_, Vec<_>>::default();
        for page in suite.links().pages() {
            let activities = suite.page(page).windows.iter().map(|window| activity(window));
            activities.unique().for_each(|activity| by_activity.entry(activity).or_default().push(page));
        }
        let mut links = suite.links().callable();
        if !links.has_entry() {
            // The app is taken to open on the window that most scenarios start from.
            let starts =
                scenarios.iter().filter_map(|located| located.scenario.steps.first()?.source.as_deref());
            let starts =
                starts.map(full_window).counts().into_iter().sorted_by(|a, b| b.1.cmp(&a.1).then(a.cmp(b)));
            let page = starts
                .take(1)
                .find_map(|(window, _)| pages_in(suite, &by_activity, &window).first().copied());
            page.into_iter().for_each(|page| _ = links.add_link(Link::new(Hop::Entry(page), Link::LAUNCH)));
        }
        let entry = |(id, link): (LinkId, &Link)| {
            if let Hop::Entry(page) = link.hop { Some((id, page)) } else { None }
        };
        let entries = links.numbered_links().filter_map(entry).collect();
        let given = suite.given_with(&options.given);
        Self {
            suite,
            callable_routes: CachingRouter::new(Router::new(links).within(&options.limits())),
            all_routes: OnceLock::new(),
            by_activity,
            entries,
            given,
            options,
        }
    }

    pub fn links(&self) -> &LinkStructure {
        self.callable_routes.router().links()
    }

    pub fn given(&self) -> &[String] {
        &self.given
    }

    /// A test for each page object of the last step's window, or one test if there is none.
    pub fn tests(&self, scenario: &Scenario) -> Result<Vec<Plan>, Error> {
        let Some(last) = scenario.steps.last() else { return Ok(Vec::new()) };
        let mut pages = self.pages_of(last);
        let maps_it = |page: &PageId| statement::mapped(self.suite, *page, &last.action).is_some();
        if self.options.only_mapped && pages.iter().any(maps_it) {
            pages.retain(maps_it);
        }
        if pages.is_empty() {
            return Ok(vec![self.test(scenario, last, None)?]);
        }
        pages.into_iter().map(|page| self.test(scenario, last, Some(page))).collect()
    }

    /// The page objects of a step's window, less those that say they are another screen. A step that names no screen
    /// may still be on a fragment, if only that has its widget.
    fn pages_of(&self, step: &Step) -> Vec<PageId> {
        let window = step.source.as_deref().map(full_window);
        let all = window.map_or_else(Vec::new, |window| pages_in(self.suite, &self.by_activity, &window));
        let having = |screen: &Option<String>| {
            all.iter().copied().filter(|&page| self.suite.page(page).screen == *screen).collect_vec()
        };
        let maps_it = |page: &PageId| statement::mapped(self.suite, *page, &step.action).is_some();
        match having(&step.screen) {
            own if own.is_empty() && step.screen.is_some() => having(&None),
            own if step.screen.is_some() || own.iter().any(maps_it) => own,
            own if own.is_empty() || all.iter().any(maps_it) => all,
            own => own,
        }
    }

    /// The page object that best stands for a step's window: one that maps its widget.
    fn page_for(&self, step: &Step) -> Option<PageId> {
        let pages = self.pages_of(step);
        let mapping = pages.iter().find(|&&page| statement::mapped(self.suite, page, &step.action).is_some());
        mapping.or(pages.first()).copied()
    }

    /// Fills in how a test comes to its last step, which is on `page`.
    fn navigate(
        &self,
        scenario: &Scenario,
        page: Option<PageId>,
        missions: &mut Missions,
        writer: &mut Writer<'a>,
    ) -> Result<Way, Error> {
        let steps = &scenario.steps[..];
        let replays = self.options.replay || scenario.replay;
        let wanted = if replays { 0 } else { lead_in(scenario) };
        let arrive_at = |at: usize| {
            let start = if at + 1 == steps.len() { page } else { self.page_for(&steps[at]) };
            start.map(|page| self.arrive(page, &steps[at])).transpose().map(Option::flatten)
        };
        let (first, arrival) = match arrive_at(wanted)? {
            None if wanted > 0 => (0, arrive_at(0)?),
            arrival => (wanted, arrival),
        };
        missions.approach = match &arrival {
            Some(arrival) => self.approach(arrival, writer)?,
            None => Approach {
                opening: self.open_for(&steps[0], writer)?.into_iter().collect(),
                ..Approach::default()
            },
        };
        missions.steps = self.replayed(&steps[first..], writer)?;
        if let (Some(arrival), Some(page), [last]) = (&arrival, page, &steps[first..]) {
            let again = self.arrive_again(arrival, page, last)?;
            missions.second_approach = again.map(|again| self.approach(&again, writer)).transpose()?;
        }
        Ok(match steps {
            [Step { source: None, .. }] => Way::Direct,
            _ if replays => Way::Replay,
            _ if arrival.is_none() || first != wanted => Way::OwnSteps,
            _ if missions.steps.is_empty() => Way::Route,
            _ => Way::LeadIn,
        })
    }

    /// The statements for all but the last of some steps. Steps that reveal one widget are taken or left out together,
    /// except for a key among them, which goes back only if the others have not led back already.
    fn replayed(&self, steps: &[Step], writer: &mut Writer<'a>) -> Result<Vec<String>, Error> {
        let belong_together = |[step, _]: &&[Step; 2], [next, _]: &&[Step; 2]| {
            step.reveals == next.reveals && !matches!(next.action, Action::PressKey { .. })
        };
        let mut statements = Vec::new();
        for group in steps.array_windows().collect_vec().chunk_by(belong_together) {
            let mut body = Vec::new();
            for [step, next] in group {
                body.push(writer.step(self.page_for(step), step)?);
                // Drivers report only activities, so no test can wait for the notification shade.
                let window = next.source.as_ref().filter(|it| package(it) != Some(SYSTEM_UI));
                body.extend(
                    window.map(|it| format!("self.device.wait_for({})", literal::string(&full_window(it)))),
                );
            }
            statements.extend(statement::unless_ready(group[0][0].reveals.as_ref(), body));
        }
        Ok(statements)
    }

    fn test(&self, scenario: &Scenario, last: &Step, page: Option<PageId>) -> Result<Plan, Error> {
        let mut writer = Writer::new(self.suite);
        let last_step = statement::unless_ready(last.reveals.as_ref(), vec![writer.step(page, last)?]);
        let mut missions = Missions { last_step, ..Missions::default() };
        let way = self.navigate(scenario, page, &mut missions, &mut writer)?;
        let mut notes = Vec::new();
        if way == Way::OwnSteps {
            let wanted = lead_in(scenario);
            let step = &scenario.steps[wanted];
            let page = if wanted + 1 == scenario.steps.len() { page } else { self.page_for(step) };
            notes.push(format!("follows the scenario's own steps, as {}", self.why_no_route(page, step)?));
        }
        if statement::is_blind(&last.action) {
            notes.push("only Monkey acts, as nothing identifies the widget".into());
        }
        // Android drops a broadcast to a receiver that the shell may not reach, and reports nothing.
        let is_broadcast =
            |step: &Step| matches!(&step.action, Action::SystemEvent { trigger, .. } if trigger.is_empty());
        if scenario.needs_root && scenario.steps.iter().any(is_broadcast) {
            missions.approach.opening.insert(0, "self.device.require_root()".into());
        }
        notes.extend(scenario.needs_root.then(|| "needs root".into()));
        if !self.options.allow_destructive && !scenario.destructive_calls.is_empty() {
            missions.destructive_calls.clone_from(&scenario.destructive_calls);
            let calls = scenario.destructive_calls.join(", ");
            notes.push(format!("Monkey runs only in a disarmed build, as the app calls {calls}"));
        }

        if matches!(last.action, Action::LaunchActivity(_)) {
            missions.monkey.clone_from(&missions.last_step);
        }
        // A scenario starts in the app under test, and may end in the notification shade or another app.
        let entry_apps = self.entries.iter().filter_map(|&(_, page)| self.package_of_page(page));
        let app =
            scenario.steps.iter().filter_map(package_of).chain(entry_apps).find(|app| !SYSTEM.contains(app));
        missions.monkey.push(format!("self.device.monkey({})", app.map(literal::string).unwrap_or_default()));
        missions.imports = writer.imports();

        let page_name = page.map(|page| self.links().name(page));
        let place = page_name.or(last.source.as_deref()).map(activity).unwrap_or_default();
        let mut name =
            literal::words(&format!("{place} {}", statement::title(self.suite, page, &last.action)))
                .join("_");
        name.truncate(NAME_LENGTH);
        let name =
            Some(name.trim_end_matches('_')).filter(|name| !name.is_empty()).unwrap_or("scenario").into();
        Ok(Plan {
            name,
            page: page_name.map(String::from),
            way,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
            missions,
        })
    }

    fn package_of_page(&self, page: PageId) -> Option<&'a str> {
        self.suite.page(page).windows.iter().find_map(|window| package(window))
    }

    fn query(&self, page: PageId, step: &Step) -> Query {
        let requires =
            statement::mapped(self.suite, page, &step.action).map_or(&[][..], |it| it.effects.requires());
        Query {
            to: self.links().name(page).into(),
            given: self.given.clone(),
            requires: requires.iter().map(Condition::to_string).collect(),
            ..Query::default()
        }
    }

    fn solve(&self, query: Query) -> Result<Option<Arrival>, Error> {
        if self.entries.is_empty() {
            return Ok(None);
        }
        Ok(self
            .callable_routes
            .route(&query)?
            .map(|route| route.links().to_vec())
            .map(|links| Arrival { query, links }))
    }

    /// A route to a page, in a state in which the step's widget can be used.
    fn arrive(&self, page: PageId, step: &Step) -> Result<Option<Arrival>, Error> {
        self.solve(self.query(page, step))
    }

    /// The route for the second mission, if the first has changed any flag.
    fn arrive_again(&self, first: &Arrival, page: PageId, last: &Step) -> Result<Option<Arrival>, Error> {
        let mut query = first.query.clone();
        let widget = statement::mapped(self.suite, page, &last.action).map(|widget| &widget.effects);
        let effects = first.links.iter().map(|&link| &self.links().link(link).effects).chain(widget);
        effects.for_each(|effects| effects.apply(&mut query.given));
        if query.given == first.query.given {
            return Ok(None);
        }
        match self.solve(query.clone())? {
            None => self.solve(Query { requires: Vec::new(), ..query }),
            again => Ok(again),
        }
    }

    fn approach(
        &self,
        Arrival { query, links }: &Arrival,
        writer: &mut Writer<'a>,
    ) -> Result<Approach, Error> {
        let links = links.iter().map(|&link| self.links().link(link));
        let opened =
            links.clone().position(|link| matches!(link.hop, Hop::Entry(_))).map_or(0, |entry| entry + 1);
        let mut opening: Vec<_> = links.map(|link| writer.call(link)).try_collect()?;
        let mut heading = literal::string(&query.to);
        for (keyword, flags) in [("requires", &query.requires), ("given", &query.given)] {
            if !flags.is_empty() {
                heading += &format!(", {keyword}={}", literal::strings(flags));
            }
        }
        Ok(Approach { heading: Some(heading), hops: opening.split_off(opened), opening })
    }

    /// What opens the app for a first step that no route leads to. A service or a receiver needs the app running.
    fn open_for(&self, step: &Step, writer: &mut Writer<'a>) -> Result<Option<String>, Error> {
        let is_its_app = |page| package_of(step).zip(self.package_of_page(page)).is_none_or(|(a, b)| a == b);
        let entry = self.entries.iter().find(|&&(_, page)| is_its_app(page));
        match (&step.source, &step.action) {
            (Some(window), _) => {
                Ok(Some(format!("self.device.open_window({})", literal::string(&full_window(window)))))
            }
            (None, Action::LaunchActivity(_)) => Ok(None),
            (None, _) => entry.map(|&(link, _)| writer.call(self.links().link(link))).transpose(),
        }
    }

    fn why_no_route(&self, page: Option<PageId>, last: &Step) -> Result<String, Error> {
        let Some(page) = page else {
            return Ok(match &last.source {
                Some(window) => format!("no page object has the window {window}"),
                None => "a step of it comes from outside the app".into(),
            });
        };
        let query = self.query(page, last);
        if self.entries.is_empty() {
            return Ok("the page objects have no entry point".into());
        }
        let all = self.suite.links();
        if all.links().iter().any(|link| !link.arguments.missing.is_empty()) {
            let all_routes = self.all_routes.get_or_init(|| {
                let mut links = all.clone();
                self.entries
                    .iter()
                    .for_each(|&(entry, _)| _ = links.add_link(self.links().link(entry).clone()));
                CachingRouter::new(Router::new(links).within(&self.options.limits()))
            });
            let taken = all_routes.route(&query)?.map_or_else(Vec::new, |route| route.links().to_vec());
            if let Some(link) = taken
                .iter()
                .map(|&it| all_routes.router().links().link(it))
                .find(|it| !it.arguments.missing.is_empty())
            {
                return Ok(format!(
                    "the route needs arguments for {}: give them in {SETTINGS}",
                    all.label(link)
                ));
            }
        }
        let state = if query.requires.is_empty() {
            String::new()
        } else {
            format!(" with {}", query.requires.join(", "))
        };
        Ok(format!("the page objects give no route to {}{state}", query.to))
    }
}

fn pages_in(suite: &Suite, by_activity: &FxHashMap<&str, Vec<PageId>>, window: &str) -> Vec<PageId> {
    let candidates = by_activity.get(activity(window)).into_iter().flatten().copied();
    candidates.filter(|&page| suite.page(page).shows_in(window)).collect()
}
