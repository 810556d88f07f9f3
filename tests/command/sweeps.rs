//! `-D` with ranges and datatypes.

use aeting::suite::Suite;

use crate::sandbox::{PASSING, Sandbox};

fn sandbox() -> Sandbox {
    Sandbox::with(&[("specs/pool.csp", include_str!("../../models/sweep.csp")), ("specs/other.csp", PASSING)])
}

#[test]
fn the_table_marks_the_smallest_failure() {
    let ran = sandbox().run("specs/pool.csp -D N=1..4").exits(1);
    let marked: Vec<_> = ran.out.lines().filter(|line| line.ends_with("smallest failure")).collect();
    assert!(matches!(marked[..], [only] if only.trim().starts_with("N=3  failed")), "{}", ran.out);
}

#[test]
fn ranges_multiply_for_the_scripts_that_have_the_constants() {
    let objects = sandbox().run("specs -D N=2..3 -D TOKENS=3..4 --format json").exits(1).objects();
    let row = |it: &serde_json::Value| {
        format!("{} {} {}", it["define"]["N"], it["define"]["TOKENS"], it["results"][0]["result"])
    };
    let rows: Vec<_> = objects.iter().map(|object| row(object).replace('"', "")).collect();
    assert_eq!(rows, ["null null 1", "2 3 1", "2 4 1", "3 3 0", "3 4 1"]);
}

#[test]
fn each_value_has_its_own_baseline_and_test() {
    let sandbox = sandbox();
    sandbox.run("specs -D N=2..3 --save-baseline known.json").exits(1);
    sandbox.run("specs -D N=2..3 --baseline known.json").exits(0);
    sandbox.run("specs -D N=3 --baseline known.json").exits(0);
    sandbox.run("specs -D N=2..4 --baseline known.json").exits(1);
    sandbox.run("specs -D N=2..3 --format junit").says("pool.csp [N=2]\"").says("pool.csp [N=3]\"");

    let suite =
        Suite::new([sandbox.path("specs")]).unwrap().with_overrides(vec![("N".into(), "2..3".into())]);
    let passes: Vec<_> =
        aeting::testing::cases(&suite).unwrap().iter().map(|case| case.run().is_ok()).collect();
    assert_eq!(passes, [true, true, false]);
}

#[test]
fn a_wrong_range_is_refused() {
    sandbox().run("specs -D N=3..2").exits(2).complains("the range is empty");
    sandbox().run("specs -D N=1..200 -D TOKENS=1..200").exits(2).complains("at most 10000");
    sandbox().run("specs -D N=1..2 -D N=2..3").exits(2).complains("only once");
    sandbox().run("specs -D M=1..2").exits(2).complains("no script has a constant `M`");
}

#[test]
fn a_datatype_takes_other_constructors() {
    let sandbox = Sandbox::with(&[("a.csp", "datatype Thread = T1 | T2\nprint card(Thread)\n")]);
    sandbox.run("a.csp -D Thread=T1|T2|T3").exits(0).says("card(Thread): 3");
    sandbox.run("a.csp -D Thread=T1|").exits(2).complains("<value of Thread>");
}
