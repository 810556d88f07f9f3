//! Large but ordinary scripts load, and absurd ones are refused. Test threads have small stacks, so each case also
//! shows that nothing recurses unguarded, in dropping either.

use aeting::syntax::MAX_NESTING;

use crate::scripts::{errors, load};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn long_and_deep_scripts_load() {
    for text in [
        format!("P = STOP\n{}", lines(100_000, |n| format!("[] c.{n} -> P"))),
        format!("assert STOP [T= {}STOP", "c?x -> ".repeat(10_000)),
        format!("assert STOP :[has trace]: <{}c.0>", lines(100_000, |n| format!("c.{n},"))),
        lines(10_000, |n| format!("P({n}) = c.{n} -> P({})", n + 1)),
        lines(20_000, |n| format!("P{n} = c.1 -> P{}", (n + 1) % 20_000)),
        format!("x = let {} y10000 = 1 within y0", lines(10_000, |n| format!("y{n} = y{} + 1", n + 1))),
        format!("f(n) = {} 0", lines(10_000, |n| format!("if n == {n} then 1 else"))),
        format!("x = 0{}", " + 1".repeat(50_000)),
        format!("x = {}1{}", "(".repeat(10_000), ")".repeat(10_000)),
        format!("x = {}1", "let y = 1 within ".repeat(10_000)),
    ] {
        load(&format!("channel c : Int\n{text}"));
    }
}

#[test]
fn nesting_past_a_limit_is_one_error() {
    let deep = MAX_NESTING + 1;
    let doubling = lines(60, |n| format!("f{}(x) = f{n}(f{n}(x))", n + 1));
    let instances =
        lines(40, |n| format!("module M{}\nexports\ninstance A = M{n}\ninstance B = M{n}\nendmodule", n + 1));
    for (text, words) in [
        (format!("x = {}", "(".repeat(deep)), "nested more than"),
        (format!("x = 0{}", " + 1".repeat(deep)), "nested more than"),
        (format!("x :: {}", "{".repeat(1000)), "may nest at most"),
        ("module M\n".repeat(1000), "may nest at most"),
        (format!("f0(x) = (x, x)\n{doubling}"), "too large to check"),
        (
            format!("module M0\nexports\nx = <{}1>\nendmodule\n{instances}", "1,".repeat(5000)),
            "instances may copy at most",
        ),
    ] {
        let errors = errors(&text);
        assert!(matches!(&errors[..], [only] if only.contains(words)), "{words}: {errors:#?}");
    }
}
