//! Graphs, `--eval` and the prompt.

use insta::assert_snapshot;

use crate::sandbox::{ENDLESS, HOSTILE, Sandbox, TOUR, steady};

fn sandbox() -> Sandbox {
    Sandbox::with(&[("tour.csp", TOUR), ("endless.csp", ENDLESS), ("hostile.csp", HOSTILE)])
}

#[test]
fn dot() {
    assert_snapshot!(sandbox().run("tour.csp --graph Fickle").exits(0).out);
}

#[test]
fn aut() {
    assert_snapshot!(sandbox().run("tour.csp --graph Pipe --format aut").exits(0).out);
}

#[test]
fn svg() {
    let sandbox = sandbox();
    sandbox.run("tour.csp --graph Spec --out spec.svg").exits(0);
    assert_snapshot!(sandbox.read("spec.svg"));
}

#[test]
fn graphs_keep_names_as_text() {
    let graph = |format| {
        sandbox().feed(&["hostile.csp", "--graph", "say?word -> STOP", "--format", format], "").exits(0).out
    };
    let drawing = graph("svg");
    let document = roxmltree::Document::parse(&drawing).unwrap();
    assert!(!document.descendants().any(|node| ["script", "img"].contains(&node.tag_name().name())));
    assert!(graph("aut").lines().skip(1).map(|line| line.matches('"').count()).eq([2, 2, 2]));
}

#[test]
fn only_an_internal_step_is_called_tau() {
    let ran = sandbox().feed(&["-", "--graph", "tau -> SKIP ; STOP", "--format", "aut"], "channel tau");
    assert_eq!(ran.out, "des (0, 2, 3)\n(0, \"tau'\", 1)\n(1, \"tau\", 2)\n");
}

#[test]
fn a_graph_that_cannot_be_finished_is_not_written() {
    let sandbox = sandbox();
    sandbox
        .run("endless.csp --graph Count(0) --max-states 100 --out count.aut")
        .exits(3)
        .complains("100 states");
    sandbox.run("endless.csp --graph 3 --out count.aut").exits(2);
    assert!(!sandbox.path("count.aut").exists());
}

#[test]
fn eval_answers_one_line() {
    for (line, code, answer) in [
        ("card({| lock |})", 0, "2\n"),
        ("-1 + 3", 0, "2\n"),
        ("let x = 2 within x * x", 0, "4\n"),
        (":type Lock", 0, "Lock :: (Int) -> Proc\n"),
        ("assert Spec [T= a -> STOP", 0, "Passed"),
        ("Spec [T= b -> STOP", 1, "Failed"),
        ("1 == 1", 0, "true\n"),
        ("1 / 0", 2, ""),
        ("Nobody", 2, ""),
    ] {
        sandbox().feed(&["tour.csp", "--eval", line], "").exits(code).says(answer);
    }
    assert_eq!(sandbox().run("--eval 6*7").out, "42\n");
}

#[test]
fn conversation() {
    let lines = [
        "let twice(P) = P ; P",
        "limit = 3",
        "{0..limit}",
        ":t twice",
        "head(<>)",
        ":check Fickle",
        ":probe Pipe",
        "b",
        "a",
        "tau",
        "9",
        "2",
        ":back 2",
        ":restart",
        ":probe Fickle",
        "tau",
        "1",
        "1",
        ":end",
        "1",
        ":nonsense",
        "channel late",
        ":reload",
        "limit",
        ":quit",
        "never",
    ];
    let ran = sandbox().feed(&["tour.csp", "--repl"], &lines.join("\n")).exits(0);
    assert_snapshot!(steady(&format!("{}\n--- standard error\n{}", ran.out, ran.err)));
}

#[test]
fn the_prompt_goes_on_after_a_limit() {
    let lines = "let three = 3\n:check 0\nthree\n";
    sandbox().feed(&["endless.csp", "--repl", "--max-states", "100"], lines).says("Undecided").says("\n3\n");
}
