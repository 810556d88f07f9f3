//! The text of a test file.

use std::{fmt, path::Path};

use itertools::Itertools;

use super::{
    Way,
    plan::{Approach, Missions},
    support::HEADER,
};
use crate::{pages::Suite, route::literal, scenario::Located};

/// How the tests of one folder get at the runtime and the driver.
pub(super) struct Setting<'a> {
    /// Whether the folder is a Python package.
    is_package: bool,
    fixture: Option<&'a str>,
    /// Whether pytest would not find the fixture by itself.
    imports_fixture: bool,
    /// Whether a link or a step takes a value from the environment, which pytest's reports must not show.
    has_secrets: bool,
}

impl<'a> Setting<'a> {
    pub fn new(suite: &'a Suite, scenarios: &[Located], out: &Path) -> Self {
        let is_in_scope = |file: &Path| {
            file.ends_with("conftest.py") && file.parent().is_some_and(|it| out.starts_with(it))
        };
        Self {
            is_package: out.join("__init__.py").exists(),
            fixture: suite.fixture().map(|fixture| &*fixture.name),
            imports_fixture: suite
                .fixture()
                .and_then(|it| it.file.as_deref())
                .is_some_and(|file| !is_in_scope(file)),
            has_secrets: suite.links().links().iter().any(|link| link.arguments.reads_environment())
                || scenarios.iter().flat_map(|it| &it.scenario.steps).any(|step| step.env.is_some()),
        }
    }
}

/// A test, and the scenarios that it stands for.
pub(super) struct Script<'a> {
    pub name: String,
    pub way: Way,
    pub note: Option<String>,
    pub scenarios: Vec<&'a Located>,
}

impl Script<'_> {
    pub fn file(&self) -> String {
        format!("test_{}.py", self.name)
    }

    pub fn text(&self, missions: &Missions, setting: &Setting<'_>) -> String {
        let text = fmt::from_fn(|out| {
            self.preamble(out, missions, setting)?;
            self.class(out, missions, setting)?;
            methods(missions).iter().try_for_each(|(name, body)| method(out, name, "", body))
        });
        text.to_string()
    }

    fn preamble(
        &self,
        out: &mut fmt::Formatter<'_>,
        missions: &Missions,
        setting: &Setting<'_>,
    ) -> fmt::Result {
        let (standard, classes) = &missions.imports;
        writeln!(out, "{HEADER}")?;
        standard.iter().try_for_each(|import| writeln!(out, "{import}\n"))?;
        writeln!(out, "from {}_aeting import connect", if setting.is_package { "." } else { "" })?;
        classes.iter().try_for_each(|import| writeln!(out, "{import}"))?;
        let fixtures =
            if setting.is_package { r#"f"{__package__}._aeting.fixtures""# } else { r#""_aeting.fixtures""# };
        let plugins = [(setting.imports_fixture, fixtures), (setting.has_secrets, r#""aeting.reports""#)];
        match plugins.iter().filter(|(is_wanted, _)| *is_wanted).map(|(_, name)| name).join(", ").as_str() {
            "" => Ok(()),
            names => writeln!(out, "\npytest_plugins = [{names}]"),
        }
    }

    /// Users' words go in string literals: in a comment they could be taken for a directive to some tool.
    fn class(&self, out: &mut fmt::Formatter<'_>, missions: &Missions, setting: &Setting<'_>) -> fmt::Result {
        let capitalised =
            |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest);
        writeln!(out, "\n\nclass Test{}:", self.name.split('_').filter_map(capitalised).format(""))?;
        let what = match self.way {
            Way::Route => "Takes a route through the page objects to the scenario's last step",
            Way::LeadIn => "Takes a route through the page objects to the scenario's last few steps",
            Way::OwnSteps | Way::Replay => "Plays every step of the scenario",
            Way::Direct => "Performs the scenario's one step",
        };
        writeln!(out, "    \"\"\"{what}, then lets Monkey explore.\"\"\"\n")?;
        self.note.iter().try_for_each(|note| writeln!(out, "    note = {}", literal::string(note)))?;
        let titled = |located: &&Located| match &located.scenario.name {
            Some(name) => format!("{}: {name}", located.origin),
            None => located.origin.clone(),
        };
        tuple(out, "scenarios", self.scenarios.iter().map(titled))?;
        let scenarios = || self.scenarios.iter().map(|located| &located.scenario);
        let sure =
            scenarios().flat_map(|it| it.covers.iter().filter(|method| !it.uncertain.contains(method)));
        let sure = sure.cloned().collect_vec();
        tuple(out, "covers", sure.iter().cloned())?;
        tuple(
            out,
            "may_cover",
            scenarios().flat_map(|it| &it.uncertain).filter(|it| !sure.contains(it)).cloned(),
        )?;
        tuple(out, "destructive_calls", missions.destructive_calls.iter().cloned())?;

        let constructs_pages = !missions.imports.1.is_empty();
        let mut body = vec![format!("self.device = connect({})", setting.fixture.unwrap_or_default())];
        if constructs_pages {
            body.push(format!("self.driver = {}", setting.fixture.unwrap_or("self.device.driver")));
        }
        let guard = if missions.destructive_calls.is_empty() { "" } else { ", self.destructive_calls" };
        body.push(format!("self.device.run(self.perform_last_step_action, self.perform_monkey{guard})"));
        let parameter = setting.fixture.map(|fixture| format!(", {fixture}")).unwrap_or_default();
        method(out, "test_missions", &parameter, &body)
    }
}

/// The methods that navigate, and the two missions that call them.
fn methods(missions: &Missions) -> Vec<(&'static str, Vec<String>)> {
    let Missions { approach, second_approach, steps, last_step, monkey, .. } = missions;
    let again =
        second_approach.as_ref().filter(|it| it.opening != approach.opening || it.hops != approach.hops);
    let mut methods = vec![
        ("navigation_to_main_screen", approach.opening.clone()),
        ("navigation_to_source_screen", approach.hops.clone()),
        ("second_navigation", again.map_or_else(Vec::new, |it| [&it.opening[..], &it.hops].concat())),
        ("scenario_steps", steps.clone()),
    ];
    methods.retain(|(_, body)| !body.is_empty());
    let calls = |wanted: &dyn Fn(&str) -> bool| {
        methods
            .iter()
            .filter(|(name, _)| wanted(name))
            .map(|(name, _)| format!("self.{name}()"))
            .collect_vec()
    };
    let mission = |approach: &Approach, navigation: &str, rest: &[String]| {
        let mut body = calls(&|name| name.starts_with(navigation));
        if let Some(heading) = &approach.heading {
            body.iter_mut().for_each(|call| call.insert_str(0, "    "));
            body.insert(0, format!("with self.device.heading_for({heading}):"));
        }
        [&body, &calls(&|name| name == "scenario_steps"), rest].concat()
    };
    let first = mission(approach, "navigation", last_step);
    let navigation = if again.is_some() { "second_navigation" } else { "navigation" };
    let second = mission(second_approach.as_ref().unwrap_or(approach), navigation, monkey);
    methods.extend([("perform_last_step_action", first), ("perform_monkey", second)]);
    methods
}

fn method(out: &mut fmt::Formatter<'_>, name: &str, parameters: &str, body: &[String]) -> fmt::Result {
    writeln!(out, "\n    def {name}(self{parameters}):")?;
    body.iter().try_for_each(|statement| writeln!(out, "        {statement}"))
}

fn tuple(out: &mut fmt::Formatter<'_>, name: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    match &items.unique().map(|item| literal::string(&item)).collect_vec()[..] {
        [] => Ok(()),
        [only] => writeln!(out, "    {name} = ({only},)"),
        all => writeln!(out, "    {name} = (\n        {},\n    )", all.join(",\n        ")),
    }
}
