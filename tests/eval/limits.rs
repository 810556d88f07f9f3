//! Deep recursion works, endless recursion is an error, and an evaluation can be stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aeting::check::{Error, Options, Verdict};
use aeting::limits::Limits;
use aeting::monitor::{Limit, Monitor, Progress, Stop, Unlimited};

use crate::{assert_faults, assert_process_faults, assert_values, check, load};

const FOLDS: &str = "
datatype List = Nil | Cons.Int.List
sum(<>) = 0
sum(<x>^xs) = x + sum(xs)
foldl(_, z, <>) = z
foldl(f, z, <x>^xs) = foldl(f, f(z, x), xs)
counting(s) = if #s == 0 then 0 else head(s) + counting(tail(s))
backwards(<>) = 0
backwards(xs^<x>) = x + backwards(xs)
inwards(<x>^xs^<y, z>) = x + y + z + inwards(xs)
inwards(xs) = sum(xs)
Many = <1..100000>
";

#[test]
fn folds_over_100_000_items_work() {
    assert_values(
        FOLDS,
        &[
            ("sum(Many)", "5000050000"),
            ("counting(<x | x <- Many>)", "5000050000"),
            ("backwards(Many)", "5000050000"),
            ("inwards(Many)", "5000050000"),
            ("foldl(\\ total, x @ total + x, 0, Many)", "5000050000"),
            ("head(foldl(\\ xs, x @ <x> ^ xs, <>, Many))", "100000"),
            ("#foldl(\\ xs, x @ xs ^ <x>, <>, <1..20000>)", "20000"),
            ("#show(foldl(\\ xs, _ @ Cons.0.xs, Nil, Many))", "700003"),
            ("foldl(\\ f, x @ \\ y @ f(y) + x, \\ y @ y, Many)(0)", "5000050000"),
        ],
    );
}

#[test]
fn long_processes_work() {
    let prefixes = "c.1 -> ".repeat(10_000);
    let mut session = load(&format!(
        "
        channel c : Int
        Chain = {prefixes}STOP
        Wide = [] n : {{1..100000}} @ c.n -> STOP
        Built(n) = n > 0 & (c.n -> STOP [] Built(n - 1))
        Play(<>) = STOP
        Play(<x>^xs) = c.x -> Play(xs)"
    ));
    for (process, transitions) in
        [("Chain", 10_000), ("Wide", 100_000), ("Built(20000)", 20_000), ("Play(<1..20000>)", 20_000)]
    {
        let outcome = check(&mut session, &format!("{process} :[divergence free]"));
        assert_eq!((outcome.holds(), outcome.counts.transitions), (Some(true), transitions), "{process}");
    }
}

#[test]
fn deeply_nested_text_works() {
    let depth = 20_000;
    let nested =
        |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let script = format!(
        "sum = {}\nchoice = {}\nlocal = {}",
        nested("1 + (", "0", ")"),
        nested("if true then (if ", "true", " then true else false) else false"),
        nested("let x = 1 within ", "x", ""),
    );
    assert_values(&script, &[("(sum, choice, local)", "(20000, true, 1)")]);
}

#[test]
fn endless_evaluation_is_an_error() {
    assert_faults(
        "up(n) = 1 + up(n + 1)\nspin(n) = spin(n)",
        &[
            ("up(0)", "may never end"),
            ("spin(0)", "may never end"),
            ("#<1..>", "infinite"),
            ("card({x | x <- {1..99999999999}})", "limit"),
        ],
    );
    assert_process_faults("channel a\nP(n) = a -> STOP [] P(n + 1)", &[("P(0)", "may never end")]);
}

/// Lets the work go on so many times, and then stops it.
struct Impatient(AtomicUsize);

impl Monitor for Impatient {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        if self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok() {
            Ok(())
        } else {
            Err(Stop::Cancelled("enough".to_owned()))
        }
    }
}

#[test]
fn a_stopped_evaluation_can_be_asked_for_again() {
    let mut session = load(&format!("{FOLDS}total = sum(<x | x <- Many, x % 2 == 0>)"));
    session.set_monitor(Arc::new(Impatient(AtomicUsize::new(2))));
    assert_eq!(session.evaluate("total").unwrap_err().to_string(), "enough");
    session.set_monitor(Arc::new(Unlimited));
    assert_eq!(session.evaluate("total").unwrap(), "2500050000");
}

const HUGE: &str = "
transparent normal, sbisim
external prioritise, failure_watchdog, chase
channel a, b
channel c, d : Int
datatype Tree = Leaf | Fork.Tree.Tree
tree(0) = Leaf
tree(n) = let half = tree(n - 1) within Fork.half.half
nested(0) = Seq({0})
nested(n) = let s = nested(n - 1) within inter(union(s, Seq({n})), union(s, Seq({ -n})))
grow(s, n) = grow(union(s, {(n, n)}), n + 1)
Worker = a -> Worker [] a -> Busy
Busy = a -> Worker [] a -> STOP
Barrier(n) = [| {a} |] i : {1..n} @ Worker
Doubling(n) = if n == 0 then a -> STOP else Doubling(n - 1) ||| Doubling(n - 1)
Either(i) = c.i -> Either(i) |~| d.i -> Either(i)
Cells = ||| i : {1..40} @ normal(Either(i))
Wide = c?x:{1..5000} -> Wide
Renamed(n) = if n == 0 then RUN({a, b}) else Renamed(n - 1)[[a <- a, a <- b, b <- a, b <- b]]
Tower(n, i) = if n == 0 then c.i -> STOP else Tower(n - 1, i) [+ {a} +] Tower(n - 1, i + 1)
Pairs = |~| i : {1..40} @ (c.i -> Pairs [] d.i -> Pairs)
";

fn impatient() -> Arc<Impatient> {
    Arc::new(Impatient(AtomicUsize::new(20)))
}

/// Each of these spends nearly all its time in one operation, and would end, or never end, if that did not ask.
#[test]
fn one_long_operation_on_values_can_be_stopped() {
    for expression in [
        "tree(40)",
        "#show(tree(40))",
        "grow({}, 0)",
        "head(seq({(0, x * 7919 % 40009) | x <- {1..40000}}))",
        "#seq(Set({1..20}))",
        "{ x | x <- {10000000000..10010000000}, false }",
        "card(inter({ <x> | x <- {1..1000} }, nested(14)))",
        "let s = { 2 * x | x <- {1..50000} } within #<1 | x <- <1..1000>, s <= {0..100000 + x}>",
    ] {
        let mut session = load(HUGE);
        session.set_monitor(impatient());
        let result = session.evaluate(expression);
        assert!(matches!(result, Err(Error::Stopped(Stop::Cancelled(_)))), "{expression}: {result:?}");
    }
}

#[test]
fn one_long_step_of_a_check_can_be_stopped() {
    for assertion in [
        "Barrier(22) :[deadlock free]",
        "sbisim(Barrier(22)) :[deadlock free]",
        "Barrier(22) [T= RUN({a})",
        "b -> Barrier(30) ; STOP :[deadlock free]",
        "Doubling(40) :[deadlock free]",
        "Renamed(40) :[deadlock free]",
        "chase(Tower(30, 0) |~| Tower(30, 1)) :[deadlock free]",
        "normal(Cells) :[deadlock free]",
        "[] i : {1..5000} @ Wide :[deadlock free]",
        "||| i : {1..5000} @ Wide :[deadlock free]",
        "failure_watchdog(Pairs, {c.i, d.i | i <- {1..40}}, a) :[deadlock free]",
        "prioritise(Wide, <{c.i} | i <- <1..5000>>) :[deadlock free]",
    ] {
        let outcome =
            load(HUGE).check_text(assertion, &Options::default().with_monitor(impatient())).unwrap();
        assert!(
            matches!(outcome.verdict, Verdict::Undecided(Stop::Cancelled(_))),
            "{assertion}: {outcome:?}"
        );
    }
}

#[test]
fn a_state_with_too_many_transitions_is_refused_under_default_options() {
    for assertion in ["Barrier(30) :[deadlock free]", "sbisim(Barrier(30)) :[deadlock free]"] {
        let verdict = check(&mut load(HUGE), assertion).verdict;
        assert!(
            matches!(verdict, Verdict::Undecided(Stop::Limit(Limit::Capacity, _))),
            "{assertion}: {verdict:?}"
        );
    }
}

#[test]
fn memory_is_asked_for_before_a_large_block_is_taken() {
    let mut session = load(HUGE);
    let result = session.limit(&Limits::default().with_max_memory(1), "list").evaluate("seq({0..2000000})");
    assert!(matches!(result, Err(Error::Stopped(Stop::Limit(Limit::Memory, _)))), "{result:?}");
}

#[test]
fn the_acceptances_of_many_labelled_leaves_are_not_multiplied() {
    let mut session = load(&format!(
        "{HUGE}
        channel work : Int
        Cell(i) = work.i -> Cell(i) |~| Either(i)
        Blocked = (||| i : {{1..40}} @ normal(Cell(i))) [| {{| c, d |}} |] STOP
        Restless = a -> Restless |~| b -> Restless"
    ));
    // No state is stable: in the first because of one leaf, and in the second because of two together.
    for last in
        ["normal(Restless)", "(normal(Restless) [| {a, b} |] normal(RUN({a, b}) |~| RUN({a, b, c.0})))"]
    {
        let assertion = format!(r"(Blocked ||| {last}) \ {{| work, a, b |}} :[deadlock free [F]]");
        let outcome = session.check_text(&assertion, &Options::default().with_monitor(impatient())).unwrap();
        assert_eq!(outcome.verdict, Verdict::Passed, "{last}");
    }
}
