//! Routes and `lint` stop at their limits, on inputs whose searches grow fast.

use std::sync::{Arc, atomic::AtomicBool};

use aeting::{
    limits::Limits,
    monitor::Stop,
    route::{Error, LinkStructure, Query, Router},
};
use itertools::Itertools;
use serde_json::json;

use crate::workspace::Workspace;

/// The actions of a form of 41 switches, each of which flips two neighbours. No route turns all of them on, since an
/// even number are always on, and a search has 2^40 states in which to find that out.
fn flips() -> impl Iterator<Item = (String, [String; 2], [String; 2])> {
    (0..40).cartesian_product(0..4).map(|(at, values)| {
        let pair =
            |values: u32| [0, 1].map(|n| format!("{}f{}", ["!", ""][(values >> n & 1) as usize], at + n));
        (format!("flip_{at}_{values}"), pair(values), pair(!values))
    })
}

fn switches() -> Vec<String> {
    (0..=40).map(|number| format!("f{number}")).collect()
}

fn form() -> String {
    let actions =
        flips().map(|(method, requires, sets)| json!({"method": method, "requires": requires, "sets": sets}));
    json!({"form-form": actions.collect_vec(), "form-done": {"method": "submit", "requires": switches()}})
        .to_string()
}

fn form_pages() -> String {
    let actions = flips().map(|(name, requires, sets)| {
        format!("    @action(requires={requires:?}, sets={sets:?})\n    def {name}(self): ...\n")
    });
    format!(
        "@page_object('done')\nclass Done: ...\n@page_object('form')\nclass Form:\n    @entry_point\n    def open(self): ...\n    \
         @go_to('done', requires={:?})\n    def submit(self): ...\n{}",
        switches(),
        actions.collect::<String>()
    )
}

/// A ring of pages, each with an action that sets the flag which its link requires.
fn ring(size: usize) -> String {
    let page = |at: usize| {
        let next = (at + 1) % size;
        format!(
            "@page_object('p{at}')\nclass P{at}:\n    @action(sets='f{at}')\n    def act(self): ...\n    \
             @go_to('p{next}', requires='f{at}')\n    def next(self): ...\n"
        )
    };
    (0..size).map(page).collect()
}

#[test]
fn the_commands_name_the_limit_that_they_reach() {
    let workspace = Workspace::new(&[("form.json", &form()), ("form/pages.py", &form_pages())]);
    let route = "route form.json --from form --to done";
    for command in
        [route, &format!("{route} --alternatives 3"), "route form.json --from form --tour", "lint form"]
    {
        for (limit, reason) in [
            ("--timeout 0.1", "time limit of 0.1 s"),
            ("--max-states 20", "limit of 20 states"),
            ("--max-memory 1M", "memory limit"),
        ] {
            workspace.expect(&format!("{command} {limit}"), 3, &[reason]);
        }
    }
}

#[test]
fn a_ring_of_many_flags_needs_only_small_searches() {
    let workspace = Workspace::new(&[("ring/pages.py", &ring(300))]);
    workspace.expect("lint ring --max-states 1000", 0, &[]);
    workspace.expect("route ring --from p0 --tour --max-states 20", 0, &["p299.next()"]);
}

#[test]
fn an_interrupt_stops_the_limited_router_and_not_the_one_that_it_came_from() {
    let router = Router::new(LinkStructure::parse(&form()).unwrap());
    let interrupted = router.within(&Limits::default().with_interrupt(Arc::new(AtomicBool::new(true))));
    let query = Query { requires: vec!["f0".into()], ..Query::between("form", "form") };
    assert!(matches!(interrupted.route(&query), Err(Error::Stopped(Stop::Cancelled(_)))));
    assert!(matches!(interrupted.gap(&Query::between("form", "done")), Err(Error::Stopped(_))));
    assert_eq!(router.route(&query).unwrap().unwrap().to_string(), "form.flip_0_0()\n");
}

#[test]
#[cfg(unix)]
fn the_time_limit_holds_while_the_input_is_being_read() {
    let workspace = Workspace::new(&[("ring/pages.py", &ring(2))]);
    // Nothing writes to this pipe, so reading it never ends.
    assert!(
        std::process::Command::new("mkfifo").arg(workspace.path("slow.json")).status().unwrap().success()
    );
    for command in ["route slow.json --from a --to b", "lint ring --device slow.json"] {
        workspace.expect(&format!("{command} --timeout 0.1"), 3, &["time limit of 0.1 s"]);
    }
}
