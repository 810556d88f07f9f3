//! Plain search visits exactly the states and transitions that other checkers count.

use std::fs;

use crate::{outcomes, plain};

#[test]
fn the_benchmark_families_have_their_known_sizes() {
    let Some(folder) = prerequisites::shared("bench") else { return };
    for row in fs::read_to_string(folder.join("sizes.tsv")).unwrap().lines().skip(1) {
        let [family, size, states, transitions] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let expected: (u64, u64) = (states.parse().unwrap(), transitions.parse().unwrap());
        if expected.0 < 130_000 {
            let text = fs::read_to_string(folder.join(format!("{family}.csp"))).unwrap();
            let resize = |line: &str| {
                if line.starts_with("N = ") { format!("N = {size}\n") } else { format!("{line}\n") }
            };
            let outcome = &outcomes(&text.lines().map(resize).collect::<String>(), &plain(2))[0];
            assert_eq!(outcome.holds(), Some(true), "{row}");
            assert_eq!((outcome.counts.states, outcome.counts.transitions), expected, "{row}");
        }
    }
}

/// `N` counters modulo 6, beside `IDLE` leaves that only make the state wider.
fn counters(idle: usize, assertion: &str) -> String {
    format!(
        "N = 6\nchannel up : {{1..N}}\nchannel never : {{0..{idle}}}.{{0..255}}\n\
         Count(i, n) = up.i -> Count(i, (n + 1) % 6) [] (n == 5 and i == 1) & up.N -> STOP\n\
         Idle(i, n) = never.i.n -> Idle(i, (n + 1) % 256)\n\
         System = (||| i : {{1..N}} @ Count(i, 0)) ||| ((||| i : {{0..{idle}}} @ Idle(i, 0)) [| {{|never|}} |] STOP)\n\
         assert {assertion}"
    )
}

#[test]
fn counts_and_traces_are_the_same_at_every_width_and_thread_count() {
    for assertion in ["System :[deadlock free [F]]", "System \\ {up.2} :[divergence free]"] {
        let narrow = outcomes(&counters(0, assertion), &plain(1)).remove(0);
        for idle in [0, 8, 30] {
            let alone = outcomes(&counters(idle, assertion), &plain(1)).remove(0);
            assert_eq!((alone.holds(), alone.counts), (narrow.holds(), narrow.counts));
            for threads in [2, 5] {
                let shared = outcomes(&counters(idle, assertion), &plain(threads)).remove(0);
                assert_eq!((shared.counts, &shared.counterexamples), (alone.counts, &alone.counterexamples));
            }
        }
    }
}

#[test]
fn a_deep_failure_has_one_shortest_trace_at_every_thread_count() {
    let script = "channel up : {1..6}\nCount(i, n) = n < 5 & up.i -> Count(i, n + 1)\n\
                  assert (||| i : {1..6} @ Count(i, 0)) :[deadlock free [F]]";
    let alone = outcomes(script, &plain(1)).remove(0);
    assert_eq!((alone.counts.states, alone.counterexamples[0].moves.len()), (6u64.pow(6), 30));
    assert_eq!(outcomes(script, &plain(3))[0].counterexamples, alone.counterexamples);
}

#[test]
fn a_switch_over_networks_counts_each_state_once() {
    let script = "channel up : {1..6}\nchannel stop\nCount(i, n) = if n < 4 then up.i -> Count(i, n + 1) else SKIP\n\
                  Net = ||| i : {1..6} @ Count(i, 0)\nLoop = stop -> Loop\n\
                  assert Net ; Loop :[deadlock free]\nassert Net /\\ Loop :[divergence free]\n\
                  assert (stop -> Net) ; Loop :[deadlock free]";
    let states: Vec<_> = outcomes(script, &plain(2)).iter().map(|outcome| outcome.counts.states).collect();
    assert_eq!(states, [1, 2, 2].map(|more| 5u64.pow(6) + more));
}
