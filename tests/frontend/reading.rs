//! How text is grouped, and what its names mean.

use aeting::model::Model;
use aeting::types::{Expected, Script};
use aeting_cspm::syntax::{Builtin, Definition, Expr, Literal, Property};

use crate::scripts::{EVERYTHING, load};

const NAMES: &str = "channel a, b\nchannel c : Int\nP = STOP\nQ = STOP\nA = {a}\ns = <1>\nt = true\nn = 1\n";

/// The tables that a script's last definition adds. Texts that differ only in brackets give the same.
fn tree(expression: &str) -> String {
    let script = load(&format!("{NAMES}it = {expression}"));
    let mut text = String::new();
    let Definition::Value(root) = script[*script.globals().last().unwrap()].definition else {
        unreachable!()
    };
    text += &format!("{root:?}");
    let all = format!("{:?}", *script);
    text.extend(all.split("Node { expr: ").skip(1).map(|node| node.split(", span").next().unwrap()));
    text
}

#[test]
fn operators_group_as_in_fdr() {
    assert_ne!(tree("n - n - n"), tree("n - (n - n)"));
    for (plain, bracketed) in [
        ("n - n - n * n", "(n - n) - (n * n)"),
        ("-n / 2 + n", "(-(n / 2)) + n"),
        ("#s ^ s * 2", "(#(s ^ s)) * 2"),
        ("not n == n and t or t", "((not (n == n)) and t) or t"),
        ("c.n + 1 -> P", "(c.(n + 1)) -> P"),
        ("t & a -> b -> P ; Q", "(t & (a -> (b -> P))) ; Q"),
        ("P ; Q [> P /\\ Q [] P |~| Q", "((((P ; Q) [> P) /\\ Q) [] P) |~| Q"),
        ("P |~| Q [|A|] P ||| Q \\ A", "(((P |~| Q) [|A|] P) ||| Q) \\ A"),
        ("P \\ A [] Q ||| P", "((P \\ A) [] Q) ||| P"),
        ("P [] Q \\ A [|A|] P", "((P [] Q) \\ A) [|A|] P"),
        ("a -> P [[a <- b]]", "a -> (P [[a <- b]])"),
        ("a -> if t then P else Q [] P", "a -> (if t then P else (Q [] P))"),
        ("[] x : A @ P [] Q \\ A", "[] x : A @ ((P [] Q) \\ A)"),
        ("|| x : A @ [A] P [] Q \\ A", "(|| x : A @ [A] (P [] Q)) \\ A"),
        ("P\n  [] Q ;\n  P", "P [] (Q ; P)"),
        ("n {- one\n two -} + -- three\n n", "n + n"),
        ("n\n{- joins -} - n", "n - n"),
        ("<n | (n > 1), n < 2>", "<n | (n > 1), (n < 2)>"),
    ] {
        assert_eq!(tree(plain), tree(bracketed), "{plain}");
    }
}

#[test]
fn a_run_of_one_operator_is_one_node() {
    let mut script = load(NAMES);
    let choice = script.add_expression("P [] Q [] P [] Q", Expected::Process).unwrap();
    assert!(matches!(&script[choice], Expr::Chain(_, parts) if parts.len() == 4));
    let dotted = script.add_expression("(1.2).(3.4)", Expected::Any).unwrap();
    assert!(matches!(&script[dotted], Expr::Dot(parts) if parts.len() == 4));
}

#[test]
fn literals_keep_their_values() {
    let mut script = load("");
    for (text, value) in [
        ("9223372036854775807", Literal::Int(i64::MAX)),
        ("True", Literal::Bool(true)),
        (r"'\''", Literal::Char('\'')),
        (r#""a\t\"--\\é""#, Literal::String("a\t\"--\\é".into())),
    ] {
        let expr = script.add_expression(text, Expected::Any).unwrap();
        assert!(matches!(&script[expr], Expr::Literal(found) if *found == value), "{text}");
    }
}

#[test]
fn odd_but_legal_scripts_load() {
    for text in [
        "",
        EVERYTHING,
        "channel print, include\nP = print -> include ->\n  print -> P",
        "RUN(A) = [] x : A @ x -> RUN(A)\nDIV = 1\nset = 2",
        "x = 1\n(y, z) = (x, x)\n<w> = <x>",
        "x = 1 {--} {- --} still a comment -}",
        "{- closed late --}\nx = 1",
        "P = (|~| x : {1} @ STOP) [] (||| x : {1} @ STOP) [] (|| x : {1} @ [{}] STOP)",
        "transparent normal\ntransparent normal",
        "datatype T\n  = A\n  | B\nchannel c\n  : T",
        "module M\nexports\nx = N::y\nendmodule\nmodule N\nexports\ny = 1\nendmodule",
        "module M\nexports\nx = 1\nendmodule\nf(M) = M::x + M",
        "assert STOP :[deadlock free]:[partial order reduce]",
        "transparent normalise, normalize\nP = normalise(normalize(STOP))",
        "channel a\nP = (a -> P) \\\\ {a}",
    ] {
        load(text);
    }
}

#[test]
fn assertions_keep_their_order_model_and_options() {
    let script = load(EVERYTHING);
    let models: Vec<_> = script.assertions().iter().map(|assertion| assertion.model.tag()).collect();
    assert_eq!(models, ["FD", "T", "FD", "F", "FD", "FD", "T"]);
    let [timed, priority, negated, .., trace] = script.assertions() else { panic!() };
    assert!(script.timed(timed.process).is_some_and(|section| &*script[section.tock].name == "tock"));
    assert!(priority.tau_priority.is_some() && !priority.negated && script.timed(priority.process).is_none());
    assert!(negated.negated && negated.partial_order);
    assert!(
        matches!(&trace.property, Property::HasTrace(events) if events.len() == 2 && trace.model == Model::Traces)
    );
}

#[test]
fn each_instance_has_its_own_channels_and_its_module_has_none() {
    let script = load(
        "module M(S)\nchannel hidden\nexports\nchannel c : S\nendmodule\ninstance I = M({0})\ninstance J = M(Bool)",
    );
    let channels: Vec<_> = script.channels().map(|channel| &*script[channel].name).collect();
    assert_eq!(channels, ["I::hidden", "I::c", "J::hidden", "J::c"]);
}

#[test]
fn in_an_instance_the_modules_name_means_that_instance() {
    let script = load("module M\nexports\nchannel c\ne = M::c\nendmodule\ninstance I = M");
    let copy = script
        .globals()
        .iter()
        .map(|&symbol| &script[symbol])
        .find(|symbol| &*symbol.name == "I::e")
        .unwrap();
    let Definition::Value(value) = copy.definition else { panic!() };
    assert!(matches!(script[value], Expr::Symbol(channel) if &*script[channel].name == "I::c"));
}

#[test]
fn wait_is_the_built_in_only_inside_a_timed_section() {
    let script = load("channel tock\nWAIT = 1\nTimed { x = WAIT }\ny = WAIT + 1");
    let value = |name| {
        script.globals().iter().map(|&symbol| &script[symbol]).find(|symbol| &*symbol.name == name).unwrap()
    };
    assert!(
        matches!(value("x").definition, Definition::Value(wait) if matches!(script[wait], Expr::Builtin(Builtin::Wait)))
    );
}

#[test]
fn a_wrong_print_does_not_stop_the_script() {
    let script = load("print 1 +\nprint nowhere\nprint 1 + true\nprint  1 + 1 \nx = 1");
    let outcomes: Vec<_> =
        script.prints().iter().map(|print| (print.text.as_str(), print.value.is_ok())).collect();
    assert_eq!(outcomes, [("1 +", false), ("nowhere", false), ("1 + true", false), ("1 + 1", true)]);
}

#[test]
fn an_override_replaces_a_constant() {
    let text = "SIZE = 2\nchannel c : {0..SIZE}\nmodule M\nexports\nK = 0\nendmodule\nf(x) = let SIZE = true within SIZE";
    let with = |name: &str, value: &str| Script::from_text("t.csp", text, &[(name.into(), value.into())]);
    for name in ["SIZE", "M::K"] {
        let script = with(name, "12").unwrap();
        let symbol = script
            .globals()
            .iter()
            .map(|&symbol| &script[symbol])
            .find(|symbol| &*symbol.name == name)
            .unwrap();
        assert!(
            matches!(symbol.definition, Definition::Value(value) if matches!(script[value], Expr::Literal(Literal::Int(12))))
        );
    }
    let unknown = with("SIZ", "1").unwrap_err();
    assert_eq!(unknown.lines(), ["the script has no constant `SIZ` to replace (did you mean `SIZE`?)"]);
    assert_eq!(unknown.unknown_override(), Some("SIZ"));
    assert_eq!(with("SIZE", "true").unwrap_err().lines(), ["t.csp:2:17: expected `Int`, found `Bool`"]);
    assert!(with("SIZE", "1\nx = 2").unwrap_err().lines()[0].starts_with("<value of SIZE>:1:2"));
}

#[test]
fn further_definitions_hide_old_ones_unless_they_are_wrong() {
    let mut script = load("x = 1\ny = x");
    script.add_definitions("x = true\nf(z) = (x, y, z)").unwrap();
    assert_eq!(script.type_of("f").unwrap(), "(a) -> (Bool, Int, a)");
    assert!(script.add_definitions("x = 'c'\nw = 1 + x").is_err());
    assert_eq!(script.type_of("x").unwrap(), "Bool");
    assert!(script.type_of("w").is_err() && script.add_expression("x", Expected::Process).is_err());
    assert!(
        script.add_assertion("assert STOP [T= x").is_err() && script.add_assertion("STOP [T= SKIP").is_ok()
    );
    assert!(script.assertions().is_empty());
}
