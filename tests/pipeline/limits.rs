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

/// A form whose link requires 40 flags, each of which an action sets. A route has 2^40 states to search.
fn form() -> String {
    let flags = (0..40).map(|number| format!("f{number}")).collect_vec();
    let actions =
        flags.iter().map(|flag| json!({"method": format!("fill_{flag}"), "sets": [flag]})).collect_vec();
    json!({"form-form": actions, "form-done": {"method": "submit", "requires": flags}}).to_string()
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
    let workspace = Workspace::new(&[("form.json", &form()), ("ring/pages.py", &ring(1000))]);
    let route = "route form.json --from form --to done";
    for command in [route, &format!("{route} --alternatives 3"), "lint ring"] {
        for (limit, reason) in [
            ("--timeout 0.1", "time limit of 0.1 s"),
            ("--max-states 20", "limit of 20 states"),
            ("--max-memory 1M", "memory limit"),
        ] {
            workspace.expect(&format!("{command} {limit}"), 3, &[reason]);
        }
    }
    // The tour fills in the form as it goes, and so needs no search.
    workspace.expect("route form.json --from form --tour --max-states 20", 0, &["submit"]);
}

#[test]
fn an_interrupt_stops_the_limited_router_and_not_the_one_that_it_came_from() {
    let router = Router::new(LinkStructure::parse(&form()).unwrap());
    let interrupted = router.within(&Limits::default().with_interrupt(Arc::new(AtomicBool::new(true))));
    let query = Query { requires: vec!["f1".into()], ..Query::between("form", "form") };
    assert!(matches!(interrupted.route(&query), Err(Error::Stopped(Stop::Cancelled(_)))));
    assert!(matches!(interrupted.gap(&Query::between("form", "done")), Err(Error::Stopped(_))));
    assert_eq!(router.route(&query).unwrap().unwrap().to_string(), "form.fill_f1()\n");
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
