//! Tabulating, normalising and the search of pairs, at sizes at which threads share them.

use aeting::check::{Counts, Options};

use crate::{outcomes, plain};

/// `Ring` has a state for each way to put 4 tokens on 20 cells, and `Chain` one for each way to fill 9 cells.
const DEFINITIONS: &str = "transparent explicate
    channel pass : {0..19}\nchannel left, right : {0, 1}\nchannel tock
    Cell(i, full) = if full then pass.(i+1)%20 -> Cell(i, false) else pass.i -> Cell(i, true)
    Ring = || i : {0..19} @ [{pass.i, pass.(i+1)%20}] Cell(i, i < 4)
    Copy = left?x -> right!x -> Copy
    Chain = [right <-> left] i : <1..9> @ Copy
    Queue(<>) = left?x -> Queue(<x>)
    Queue(s) = right!head(s) -> Queue(tail(s)) [] #s < 9 & left?x -> Queue(s ^ <x>)\n";

/// The counts of an assertion that holds, which must be the same at each number of threads.
fn counts(assertion: &str, options: impl Fn(usize) -> Options) -> Counts {
    let [one, three] = [1, 3].map(|threads| {
        let outcome = outcomes(&format!("{DEFINITIONS}assert {assertion}"), &options(threads)).remove(0);
        assert_eq!(outcome.holds(), Some(true), "{assertion}");
        outcome.counts
    });
    assert_eq!(one, three, "{assertion}");
    one
}

#[test]
fn a_table_that_is_made_in_batches_has_every_state_and_transition() {
    let direct = counts("Chain :[deadlock free [F]]", plain);
    assert_eq!(direct.states, 3u64.pow(9));
    assert_eq!(counts("explicate(Chain) :[deadlock free [F]]", plain), direct);
}

#[test]
fn a_large_network_is_normalised_alike_on_any_threads() {
    counts("Chain [FD= Queue(<>)", plain);
    counts("not Chain [T= left.0 -> Queue(<0, 1>)", plain);
}

#[test]
fn determinism_with_no_choice_has_the_counts_of_the_process() {
    let deterministic = counts("Ring :[deterministic]", plain);
    assert_eq!(deterministic.states, 20 * 19 * 18 * 17 / 24);
    assert_eq!(deterministic, counts("Ring :[deadlock free [F]]", plain));
}

#[test]
fn determinism_is_decided_where_internal_steps_do_not_commute() {
    let auto = |threads| Options::default().with_threads(threads);
    counts("Ring ||| ((tock -> STOP ; STOP) |~| tock -> STOP) :[deterministic]", auto);
    counts("not Ring ||| (tock -> STOP |~| tock -> tock -> STOP) :[deterministic]", auto);
}
