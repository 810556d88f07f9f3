//! Scripts whose compressions are in the way, and puzzles whose solutions lie deep.

use aeting::check::{Options, Outcome, Reduce, Session, Technique};

use crate::{check, under};

/// A token ring that is compressed cell by cell, although an open chain of cells has exponentially many states.
const RING: &str = "transparent normal
    N = 30
    channel pass, work : {0..N-1}
    Cell(0) = work.0 -> pass.1 -> pass.0 -> Cell(0)
    Cell(i) = pass.i -> work.i -> pass.(i + 1) % N -> Cell(i)
    Chain(0) = Cell(1)
    Chain(i) = normal(Chain(i - 1) [| {pass.i + 1} |] Cell(i + 1))
    Ring = (Chain(N - 2) [| {pass.0, pass.1} |] Cell(0)) \\ {| pass |}
    Turns(i) = work.i -> Turns((i + 1) % N)
    Early = work.0 -> work.1 -> work.2 -> work.4 -> STOP
    ";

fn trace(outcome: &Outcome) -> Vec<&str> {
    outcome.counterexamples[0].trace().map(|event| event.name()).collect()
}

#[test]
fn a_compression_that_outgrows_its_limit_is_dropped_on_either_side() {
    for claim in ["Turns(0) [FD= Ring", "Ring [FD= Turns(0)"] {
        assert_eq!(
            check(&format!("{RING}assert {claim}"), &Options::default()).holds(),
            Some(true),
            "{claim}"
        );
    }
}

#[test]
fn a_vast_argument_with_a_small_weak_quotient_is_compressed() {
    let chain = "transparent sbisim, dbisim
        external prioritise
        N = 30
        channel c : {0..N}
        channel tock
        Cell(i) = c.i -> c.i + 1 -> Cell(i)
        Cells = || i : {0..N-1} @ [{c.i, c.i + 1}] Cell(i)
        Inner = {c.i | i <- {1..N-1}}
        Count(n, most) = n < most & c.0 -> Count(n + 1, most) [] n > 0 & c.N -> Count(n - 1, most)
        ";
    for process in ["sbisim(Cells \\ Inner)", "dbisim(sbisim(Cells) \\ Inner)"] {
        let ask = |claim: &str| check(&format!("{chain}P = {process}\nassert {claim}"), &Options::default());
        let full = ask("Count(0, N) [FD= P");
        assert_eq!((full.holds(), full.technique, full.counts.states), (Some(true), Technique::Plain, 31));
        assert_eq!(trace(&ask("Count(0, N - 1) [T= P")), ["c.0"; 29], "{process}");
        let timed = ask("Count(0, N) ||| RUN({tock}) [FD= prioritise(P ||| RUN({tock}), <{}, {tock}>)");
        assert_eq!((timed.holds(), timed.counts.states), (Some(true), 31), "{process}");
    }
}

#[test]
fn earlier_assertions_have_no_say_in_what_is_dropped() {
    let text = format!("{RING}assert Early [T= Ring\nassert Ring :[deadlock free]");
    let alone = check(&text, &Options::default());
    let mut session = Session::from_source("model.csp", &text).unwrap();
    assert_eq!(session.check(1, &Options::default()).holds(), Some(true));
    let later = session.check(0, &Options::default());
    assert_eq!(trace(&alone), ["work.0", "work.1", "work.2"]);
    assert_eq!(
        (later.counts, later.technique, trace(&later)),
        (alone.counts, alone.technique, trace(&alone))
    );
}

#[test]
fn a_compression_of_a_part_that_only_its_partner_keeps_finite_is_dropped() {
    let text = "transparent sbisim
        channel up, down
        Count(n) = up -> Count(n + 1) [] n > 0 & down -> Count(n - 1)
        Twice = up -> up -> down -> down -> Twice
        assert sbisim(Count(0)) [| {up, down} |] Twice :[deadlock free]";
    let outcome = check(text, &Options::default());
    assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), 4));
}

#[test]
fn with_no_reductions_every_compression_is_applied() {
    let text = "transparent sbisim
        channel a
        Lap(n) = a -> Lap((n + 1) % 40000)
        assert sbisim(Lap(0)) :[deadlock free]";
    assert_eq!(check(text, &under(Reduce::None)).counts.states, 1);
}

/// The squares of a board take a queen in any order, so plain search meets every partial placement first.
const QUEENS: &str = "N = 10
    Line = {0..N-1}
    channel place : Line.Line
    channel solved
    Guard(S) = ([] (x, y) : S @ place.x.y -> STOP)
    Lines = Union({{{(x, y) | y <- Line}, {(y, x) | y <- Line}} | x <- Line})
    Slopes = Union({{{(x, y) | x <- Line, y <- Line, x + y == d}, {(x, y) | x <- Line, y <- Line, x - y + N - 1 == d}}
                    | d <- {0..2 * N - 2}})
    Board = || S : union(Lines, Slopes) @ [{place.x.y | (x, y) <- S}] Guard(S)
    Count(n) = if n == N then solved -> Count(n) else place?_?_ -> Count(n + 1)
    Puzzle = Board [| {| place |} |] Count(0)
    ";

#[test]
fn a_puzzle_is_solved_by_guided_search() {
    let outcome = check(&format!("{QUEENS}assert RUN({{| place |}}) [T= Puzzle"), &Options::default());
    assert_eq!((outcome.technique, trace(&outcome).len()), (Technique::Guided, 10));
}

#[test]
fn a_large_dense_argument_has_the_same_quotient_on_any_number_of_threads() {
    let text = "transparent sbisim
        channel a, b, c
        Cycle = a -> b -> c -> Cycle
        assert sbisim(||| i : {1..9} @ Cycle) :[deadlock free]";
    for threads in [1, 3] {
        // A class says how many of the nine are at each of the three events.
        assert_eq!(check(text, &under(Reduce::None).with_threads(threads)).counts.states, 55);
    }
}

#[test]
fn a_small_compression_is_applied_even_if_it_shrinks_nothing() {
    let text = "transparent sbisim
        channel a : {0..1}.{0..39}
        Lap(i, n) = a.i.n -> Lap(i, (n + 1) % 40)
        assert sbisim(Lap(0, 0) ||| Lap(1, 0)) :[deadlock free]";
    let trials = check(text, &Options::default()).profile.trials;
    assert!(trials.iter().all(|trial| trial.name != "dropping compressions"), "{trials:?}");
}
