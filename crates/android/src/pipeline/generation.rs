//! Writing tests, for scenarios that are given or for the changes between two builds.

use std::{collections::BTreeMap, fmt, path::Path};

use itertools::Itertools;
use serde::Serialize;

use super::{Build, Comparison, Error, Options, builds::scaffold};
use crate::{
    android::{Edge, GraphKind, Model, Node, Part, Unreached},
    device::{coverage::Target, explore::Learnt},
    pages::{Locator, Screen, Suite},
    scenario::{self, Gesture, Located},
    testgen::{self, Summary},
};

/// What was generated. It displays and serialises as `aeting generate` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The tests for each scenario.
    #[serde(flatten)]
    pub summary: Summary,
    /// How much of the change they aim at, if they were made for two builds.
    #[serde(flatten)]
    pub reach: Option<Reach>,
    /// What the user should be told besides.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// How much of a change some tests aim at.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reach {
    /// The number of added and changed methods.
    pub to_cover: usize,
    /// Those of them at which no test aims.
    pub unreached: Vec<Unreached>,
    /// As [`Changes::libraries`](crate::android::Changes::libraries).
    pub libraries: BTreeMap<String, usize>,
    /// As [`Changes::unanalysed`](crate::android::Changes::unanalysed).
    pub unanalysed: BTreeMap<Part, Vec<String>>,
    /// As [`Changes::unreliable`](crate::android::Changes::unreliable).
    pub unreliable: Option<String>,
    #[serde(skip)]
    notes: Vec<String>,
}

/// Writes tests into the folder `out`, from a folder of page objects and a file or folder of scenarios.
pub fn generate(pages: &Path, scenarios: &Path, out: &Path, options: &Options) -> Result<Report, Error> {
    let scenarios = scenario::read(scenarios)?;
    write(&Suite::load(pages, options.device.as_ref())?, &scenarios, out, &options.tests)
}

fn write(
    suite: &Suite,
    scenarios: &[Located],
    out: &Path,
    options: &testgen::Options,
) -> Result<Report, Error> {
    let mut warnings: Vec<_> = suite.left_out().iter().map(ToString::to_string).collect();
    warnings.extend(suite.lacks_fixture().then(|| {
        "no driver fixture was found, so the page objects get a uiautomator2 device; name your `fixture` in aeting.toml".into()
    }));
    Ok(Report { summary: testgen::generate(suite, scenarios, options, out)?, reach: None, warnings })
}

/// The screens of an app, with the clicks that lead from one to another and need no step before them.
fn screens(model: &Model) -> Vec<Screen> {
    let graph = model.graph(GraphKind::Screens);
    // An alias is another name for a screen. The app opens on the activity behind it.
    let nodes = graph.nodes.iter().filter(|node| node.kind != "alias").collect_vec();
    let entry = graph.nodes.iter().find(|node| node.entry).map(|node| &node.window);
    let indices: BTreeMap<_, _> = nodes.iter().map(|node| &node.id).zip(0..).collect();
    let click = |edge: &Edge| {
        let event = &model[edge.origin.as_ref()?.0];
        let is_plain = edge.pending.is_none()
            && event.preparations.iter().all(|it| it.only_if_hidden)
            && !event.is_destructive;
        let trigger =
            edge.trigger.as_ref().filter(|it| is_plain && Gesture::of(&it.event) == Gesture::Click)?;
        Some((edge.source.clone(), (Locator::of(trigger.widget.as_ref()?), *indices.get(&edge.target)?)))
    };
    let mut clicks = graph.edges.iter().filter_map(click).into_group_map();
    let screen = |node: &&Node| Screen {
        name: node.id.clone(),
        window: node.window.clone().unwrap_or_default(),
        is_entry: node.kind == "activity" && entry == Some(&node.window),
        widgets: node.place.iter().flat_map(|&place| &model[place].widgets).map(Locator::of).collect(),
        clicks: clicks.remove(&node.id).unwrap_or_default(),
    };
    nodes.iter().map(screen).collect()
}

fn suite(model: &Model, pages: &Path, options: &Options) -> Result<Suite, Error> {
    let mut suite = Suite::load(pages, options.device.as_ref())?;
    if suite.has_plain_pages() {
        suite.learn_from(&screens(model));
    }
    model.apk().aliases().for_each(|(alias, activity)| suite.add_alias(&alias, &activity));
    Ok(suite)
}

impl Build {
    /// Reads a folder of page objects, and gives plain ones the windows and links that this build's screens show.
    pub fn suite(&self, pages: &Path, options: &Options) -> Result<Suite, Error> {
        suite(&self.model(options), pages, options)
    }
}

impl Comparison {
    /// Writes tests for the changes into the folder `out`. Without a folder of `pages`, it first scaffolds page
    /// objects in `out/pages`. If this build was [explored](Self::explore) into either, the tests claim what was seen.
    pub fn generate(&self, pages: Option<&Path>, out: &Path, options: &Options) -> Result<Report, Error> {
        let (model, scaffolded, mut tests) = (self.model(options), out.join("pages"), options.tests.clone());
        tests.check_interrupt()?;
        let (changes, folder) = (&self.changes, pages.unwrap_or(&scaffolded));
        let (mut plan, mut doubts) =
            (model.scenarios(changes, options.routes), self.warnings(options.device.as_ref()));
        let learnt =
            Learnt::read(folder, &Target::of_change(&self.new, changes), &model, &mut plan, &mut doubts)?;
        match (pages, &learnt) {
            (None, Some(learnt)) => learnt.write(folder)?,
            (None, None) => _ = scaffold(&model, folder)?,
            (Some(_), _) => {}
        }
        // A page that was written here maps every widget of its screen, so a page that lacks one is another screen's.
        tests.only_mapped |= pages.is_none() || learnt.is_some();
        let suite = suite(&model, folder, options)?;

        let locate = |(scenario, number)| Located { origin: format!("scenario {number}"), scenario };
        let scenarios: Vec<_> = plan.scenarios.into_iter().zip(1..).map(locate).collect();
        let Report { summary, warnings, .. } = write(&suite, &scenarios, out, &tests)?;
        let reach = Reach {
            to_cover: changes.to_be_covered().len(),
            unreached: plan.unreached,
            libraries: changes.libraries.clone(),
            unanalysed: changes.unanalysed.clone(),
            unreliable: changes.unreliable.clone(),
            notes: changes.notes(),
        };
        let warnings = [doubts, warnings].concat();
        Ok(Report { summary, reach: Some(reach), warnings })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        let Some(Reach { to_cover, unreached, notes, .. }) = &self.reach else { return Ok(()) };
        for Unreached { method, reason, .. } in unreached {
            writeln!(out, "not reached: {method}\n  {reason}")?;
        }
        writeln!(out, "the tests aim at {} of the {to_cover} methods to cover", to_cover - unreached.len())?;
        notes.iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}
