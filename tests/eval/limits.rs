//! Deep recursion works, endless recursion is an error, and an evaluation can be stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aeting::monitor::{Monitor, Progress, Stop, Unlimited};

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

/// Stops the work when it has been asked often enough.
struct Impatient(AtomicUsize);

impl Monitor for Impatient {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        if self.0.fetch_add(1, Ordering::Relaxed) < 2 {
            Ok(())
        } else {
            Err(Stop::Cancelled("enough".to_owned()))
        }
    }
}

#[test]
fn a_stopped_evaluation_can_be_asked_for_again() {
    let mut session = load(&format!("{FOLDS}total = sum(<x | x <- Many, x % 2 == 0>)"));
    session.set_monitor(Arc::new(Impatient(AtomicUsize::new(0))));
    assert_eq!(session.evaluate("total").unwrap_err().to_string(), "enough");
    session.set_monitor(Arc::new(Unlimited));
    assert_eq!(session.evaluate("total").unwrap(), "2500050000");
}
