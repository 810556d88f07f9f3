//! The types that are inferred.

use crate::scripts::{load, try_load};

const HEADER: &str =
    "datatype A = B.Int | C.Int.Bool | D\nchannel e\nchannel one : A\nchannel two : Int.Bool\n";

#[test]
fn definitions_get_their_most_general_types() {
    for (definition, ty) in [
        ("f(x) = x", "(a) -> a"),
        ("f(g)(<>) = <>\nf(g)(<x>^s) = <g(x)> ^ f(g)(s)", "((a) -> b) -> (<a>) -> <b>"),
        ("f(x, y) = (x == x, y < y)", "(Eq a, Ord b) => (a, b) -> (Bool, Bool)"),
        ("f(x) = {x}", "Set a => (a) -> {a}"),
        ("f = {STOP, SKIP}", "{Proc}"),
        ("f = (| 1 => \"a\" |)", "(| Int => <Char> |)"),
        ("f = two", "Int => Bool => Event"),
        ("f = one.C.1", "Bool => Event"),
        ("f = 1.B.2", "Int.A"),
        ("f(x) = two.x", "(Int.Bool) -> Event"),
        ("f(x, y) = two.x.y", "(Int, Bool) -> Event"),
        ("f(C.x) = x", "(A) -> Int.Bool"),
        ("f(x, y) = one.x.y -> STOP", "(a => A, a) -> Proc"),
        ("f(c) = c?x -> STOP", "Complete a => (a => Event) -> Proc"),
        ("f(c) = {| c |}", "Yieldable b => (a =>* b) -> {b}"),
        ("f(c, d) = STOP[[c <- d]]", "(a =>* Event, a =>* Event) -> Proc"),
        ("f = extensions(two)", "{Int.Bool}"),
        ("nametype f = (A, Bool).Int", "{(A, Bool).Int}"),
        ("T = (Int, A)\nchannel f : T", "(Int, A) => Event"),
        ("subtype f = B.{0} | D", "{A}"),
        ("f = (g(1), g(true))\ng(x) = x", "(Int, Bool)"),
        ("f = let g :: (a) -> a\ng(x) = x within (g(1), g(true))", "(Int, Bool)"),
        ("f :: (a => b, a) -> b\nf(c, x) = c.x", "(a => b, a) -> b"),
        ("f = let P = two.y -> Q(y)\nQ(z) = STOP\ny = 1.true within y", "Int.Bool"),
        (
            "module M(S)\nexports\nc :: a => Event\nchannel c : S\nendmodule\ninstance I = M(A)\nf = I::c",
            "A => Event",
        ),
    ] {
        assert_eq!(load(&format!("{HEADER}{definition}")).type_of("f").unwrap(), ty, "{definition}");
    }
}

#[test]
fn ill_typed_scripts_are_refused() {
    for text in [
        "x = {1, true}",
        "f(x) = x(x)",
        "x = STOP == STOP",
        "x = true < false",
        "x = {\\ y @ y}",
        "x = card({STOP})",
        "P = two.1 -> STOP",
        "P = two.1.true.2 -> STOP",
        "P = one?x?y -> STOP",
        "P = STOP[[one <- two]]",
        "P = ; x : {1} @ STOP",
        "f(x.y) = y\nz = f(B.1)",
        "datatype T = Holds.Proc\nx = Holds.STOP == (Holds.STOP)",
        "datatype T = Holds.Proc\nchannel c : T",
        "channel c : {}",
        "channel c : {B}",
        "subtype S = B.{0}.{0}",
        "f :: (a) -> b\nf(x) = x",
        "f :: (a) -> Bool\nf(x) = x == x",
        "x = let g(y) = y within (g(1), g(true))",
        "module M(x)\nexports\ny = x + true\nendmodule",
        "module M\nexports\ndatatype T = V\nendmodule\ninstance I = M\nx = I::V == M::V",
        "channel tock\nTimed(\\ _ @ true) { }",
        "assert e [T= STOP",
        "assert STOP :[has trace]: <one>",
    ] {
        assert!(try_load(&format!("{HEADER}{text}")).is_err(), "{text}");
    }
}

#[test]
fn processes_are_told_from_values() {
    let script = load("channel a\nP = a -> P\nQ(x)(y) = P\nn = 1\nf(x) = x\nR = f(P)\nlambda = \\ x @ P");
    let processes = script.globals().iter().filter(|&&symbol| script.is_process(symbol));
    assert_eq!(processes.map(|&symbol| &*script[symbol].name).collect::<Vec<_>>(), ["Q", "P", "R"]);
}
