//! What users are told about a wrong script.

use crate::scripts::{errors, try_load};

#[test]
fn an_error_shows_its_place_and_its_line() {
    let refused = try_load("channel coin\n\nVend =\tcion -> Vend -- é\n").unwrap_err();
    let expected = "error: `cion` is not defined
 --> t.csp:3:8
  |
3 | Vend =    cion -> Vend -- é
  |           ^^^^
  |
  = note: did you mean `coin`?";
    assert_eq!(refused.to_string(), expected);
}

#[test]
fn an_error_far_along_a_line_keeps_its_column() {
    let shown = try_load(&format!("x = <{}true>", "1, ".repeat(5000))).unwrap_err().to_string();
    assert!(shown.contains("t.csp:1:15006") && shown.contains("1, true>") && shown.len() < 600, "{shown}");
}

#[test]
fn one_slip_gives_one_error_that_names_its_cause() {
    for (text, place, words) in [
        ("P = (a -> STOP\nQ = P", "1:15", "expected `)`, found the end of the line"),
        ("P = a ->\nQ = STOP", "2:3", "the one before it is unfinished"),
        ("chanel a", "1:8", "did you mean `channel`?"),
        ("P = let x = 1\nassert P [T= P", "2:1", "is a `within` missing"),
        ("x = { -1..1}\ny = {-1..1}", "2:5", "`{-` always opens a comment"),
        ("x = <-1>", "1:5", "`<-` is one symbol"),
        ("x = <y | y <- <1>, y > 2>", "1:24", "a comparison with `>` needs round brackets"),
        ("x = (1\n - 2)", "1:7", "a line that starts with `-`"),
        ("P = STOP [|{}|] STOP [|{}|] STOP", "1:22", "parallel operators do not associate"),
        ("x = 99999999999999999999", "1:5", "does not fit in 64 bits"),
        ("x = \"open", "1:5", "not closed"),
        ("P = a \u{2192} P", "1:7", "U+2192"),
        ("assert STOP :[deadlock fre]", "1:13", "unknown property"),
        ("assert 1 == 1", "1:14", "a refinement such as `[T=`"),
        ("module M\nx = 1\nendmodule", "3:1", "expected `exports`"),
        ("f(1) = 1\ng = 2\nf(2) = 3", "3:1", "the clauses of a function must follow one another"),
        ("f(1) = 1\nf(1, 2) = 3", "2:1", "a different number of arguments"),
        ("f(x, x) = 1", "1:6", "`x` is defined twice"),
        ("f(x + 1) = 1", "1:3", "expected a pattern"),
        ("P = normal(STOP)", "1:5", "add the line `transparent normal`"),
        ("external normal\nP = normal(STOP)", "1:10", "write `transparent normal`"),
        ("P = STPO", "1:5", "did you mean `STOP`?"),
        ("module M\nx = 1\nexports\nendmodule\ny = M::x", "5:5", "it is private"),
        ("module M\nexports\nsize = 1\nendmodule\ny = size", "5:5", "did you mean `M::size`?"),
        ("module M(n)\nexports\nx = n\nendmodule\ny = M::x", "5:5", "`M` has parameters"),
        (
            "module M(n)\nexports\nx = m\nendmodule\ninstance I = M(1)\ninstance J = M(2)",
            "3:5",
            "`m` is not defined",
        ),
        (
            "module M(n)\nexports\nx = n + 1\nendmodule\ninstance I = M(true)",
            "3:5",
            "in the definition of `I::x`",
        ),
        (
            "module M(n)\nexports\nx = n\nendmodule\ninstance I = M\ny = I::x",
            "5:14",
            "takes 1 argument, but is given 0",
        ),
        ("module M(n)\nexports\ninstance I = M(n)\nendmodule", "3:14", "an instance of itself"),
        ("Timed { }", "1:1", "needs `channel tock`"),
        (
            "datatype Colour = Red\nchannel c : Int.Colour\nP = c!1!2 -> P",
            "3:9",
            "expected `Colour`, found `Int`",
        ),
        ("channel c : Int.Bool\nP = c.1 -> P", "2:5", "`.Bool` is missing"),
        ("channel c : Int\nP = c.1.2 -> P", "2:5", "too many fields"),
        ("channel c : Int\nP = c?x?y -> c!x -> P", "2:5", "too many fields"),
        ("channel c : Int\nP = STOP \\ {c}", "2:12", "`{| |}` completes it"),
        ("channel a, b\nP = a -> b", "2:10", "an event needs `->`"),
        ("channel a\nP = a -> Q -> P\nQ = a -> P", "2:10", "`;` runs one process after another"),
        ("P(x) = STOP\nQ = P(1, 2)", "2:5", "`P` takes 1 argument, but is given 2"),
        ("f(x) = x + 1\ny = f(true)", "2:7", "`f` has the type `(Int) -> Int`"),
        ("x = let g(y) = y within (g(1), g(true))", "1:34", "only an annotated function is polymorphic"),
        ("N = {0}\nf :: (N) -> Int\nf(x) = x", "3:8", "only a datatype names a type"),
        ("channel a\nchannel c : Int\nP = c?a -> P", "3:7", "`a` is a channel, so a pattern matches it"),
        (
            "channel a\nchannel c : Int\nP(a) = c!a -> STOP",
            "3:10",
            "`a` is a channel, so a pattern matches it",
        ),
        ("channel a\na = STOP", "2:1", "`a` is a channel"),
        ("channel c : Int\nx = c.1 == c.2", "2:12", "a comparison binds more tightly than a dot"),
        ("channel c : Int.Int\nP(x) = c.x.true -> STOP", "2:8", "expected `Int`, found `Bool`"),
        ("P = d?x?y -> d.x.y -> STOP", "1:5", "`d` is not defined"),
    ] {
        let errors = errors(text);
        let fits = |error: &str| error.starts_with(&format!("t.csp:{place}: ")) && error.contains(words);
        assert!(matches!(&errors[..], [only] if fits(only)), "{text}\n{errors:#?}");
    }
}

#[test]
fn several_errors_come_out_in_one_run_in_order() {
    let lines = |text| {
        errors(text).iter().map(|error| error.split(':').nth(1).unwrap().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        lines("P = ->\n  STOP\nx = 1\nmodule M\n y = )\nexports\n z = ~\nendmodule\nw = (]"),
        ["1", "5", "7", "9"]
    );
    assert_eq!(lines("P = Q [] 1\nx = nowhere + 1\nQ = true & 2\nassert x [T= P"), ["1", "2", "3", "4"]);
    assert_eq!(errors(&"x = )\n".repeat(1000)).len(), 50);
}

#[test]
fn an_error_has_a_stable_code_and_a_range() {
    for (text, code, marked) in [
        ("P = a -> -> STOP", "syntax", "->"),
        ("P = Q", "undefined", "Q"),
        ("x = 1\nx = 2", "duplicate", "x"),
        ("x = 1 + true", "type", "true"),
        ("f(x) = x\ny = f(1, 2)", "arity", "f(1, 2)"),
        ("x = STOP == STOP", "constraint", "STOP"),
        ("instance I = M(1)", "undefined", "M"),
        ("x :: Big a => a\nx = x", "annotation", "Big"),
    ] {
        let refused = try_load(text).unwrap_err();
        let error = &refused.errors[0];
        let (file, range) = refused.sources.range(error.span).unwrap();
        assert_eq!((error.code.name(), file), (code, "t.csp"), "{text}");
        assert!(text[range].starts_with(marked), "{refused}");
    }
}
