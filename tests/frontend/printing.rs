//! The text that reports give for an assertion.

use crate::scripts::load;

#[test]
fn assertions_are_printed_again_in_fdrs_spelling() {
    let mut script = load("channel a, b\nchannel c : {0..3}\nP = STOP\nQ(x, y) = STOP");
    for (written, printed) in [
        ("P   [T=\n P -- why", "P [T= P"),
        ("not P:[deadlock-free[F]]", "not P :[deadlock free [F]]"),
        ("P :[livelock free]", "P :[divergence free]"),
        ("P :[has trace]: <a,c.1>", "P :[has trace]: <a, c.1>"),
        ("P :[has trace [T]]: <a>", "P :[has trace [T]] <a>"),
        ("P [F= P :[tau priority]: {a}", "P [F= P :[tau priority over]: {a}"),
        ("P [T= P[[ ]] :[symmetry reduce]:{0},Bool", "P [T= P [[]] :[symmetry reduce]: {0}, Bool"),
        ("P [FD= [] x:{0 .. 1}@c!x + 1->P", "P [FD= [] x <- {0..1} @ c!x+1 -> P"),
        ("P [T= c?x:{1}->Q(-x,#<x>^<>)", "P [T= c?x : {1} -> Q( -x, #<x>^<>)"),
        ("P[| {| c |} |]P\\{a} [T= P[[a<-b]]", "P [|{|c|}|] P \\ {a} [T= P [[a <- b]]"),
        ("P [T= if 1==2 then P;P else (P)", "P [T= if 1 == 2 then P ; P else (P)"),
        ("P [T= let x=1\ny=2 within P", "P   [T= let x = 1\n            y = 2\n        within P"),
    ] {
        assert_eq!(script.add_assertion(written).unwrap().text, printed);
    }
}

#[test]
fn long_assertions_break_where_fdrs_do() {
    let (long, longer) = ("L".repeat(40), "M".repeat(70));
    let mut script = load(&format!("channel a\n{long} = STOP\n{longer} = STOP\nF(x, y) = x"));
    for printed in [
        format!("{long}\n    [T= {long}"),
        format!("let x = 0\nwithin\n    {longer}\n    [FD= let x = 0 within STOP"),
        format!("let x = 0 within STOP\n    [FD= let x = 0\n         within\n             {longer}"),
        format!("not F({long},\n      {long})\n    \\ {{a}}\n        :[divergence free [FD]]"),
        format!("STOP [] {long}\n[] {long}\n[] STOP\n    :[deterministic]"),
    ] {
        let one_line = printed.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(script.add_assertion(&one_line).unwrap().text, printed);
    }
}
