//! LTL, against a reference that lists the runs of a small process and evaluates the formula on each.

use aeting::check::{Options, Verdict, Violation};
use fastrand::Rng;

use super::{holds, outcomes, plain};

/// The last is hidden.
const EVENTS: [&str; 3] = ["a", "b", "tau"];

/// For each state, its events and their targets.
type Process = Vec<Vec<(usize, usize)>>;

/// A state and the event taken from it.
type Position = (usize, Option<usize>);

struct Formula(&'static str, usize, Vec<Formula>);

impl Formula {
    fn random(rng: &mut Rng, depth: usize) -> Self {
        let operators: [&[&str]; 3] = [
            &["[]", "[]", "[]", "e", "e", "deadlock", "WF", "SF"],
            &["not", "G", "G", "F", "F", "X", "Y", "O", "H"],
            &["&", "or", "=>", "U", "W", "R", "S", "T"],
        ];
        let arity = if depth == 0 { 0 } else { rng.usize(1..3) };
        let operands = (0..arity).map(|_| (rng.usize(..4) > 0).then(|| depth - 1)).collect::<Vec<_>>();
        let operands = operands.into_iter().map(|depth| Self::random(rng, depth.unwrap_or(0))).collect();
        Self(operators[arity][rng.usize(..operators[arity].len())], rng.usize(..3), operands)
    }

    fn text(&self) -> String {
        match (self.0, &self.2[..]) {
            ("[]", _) => format!("[{}]", EVENTS[self.1]),
            ("deadlock", _) => "deadlock".into(),
            (name, []) => format!("{name}({})", EVENTS[self.1]),
            (name, [only]) => format!("{name} {}", only.text()),
            (name, both) => format!("({} {name} {})", both[0].text(), both[1].text()),
        }
    }

    /// The value at each position of a run, whose last `period` positions repeat.
    fn values(&self, process: &Process, run: &[Position], period: usize) -> Vec<bool> {
        let operands: Vec<_> = self.2.iter().map(|operand| operand.values(process, run, period)).collect();
        let (p, q) = (|at: usize| operands[0][at], |at: usize| operands[1][at]);
        let future = |at| (at..run.len()).chain(run.len() - period..run.len());
        let past = |at| (0..=at).rev();
        let value = |at: usize| match self.0 {
            "[]" => run[at].1 == Some(self.1),
            "e" => enables(process, run[at].0, self.1),
            "deadlock" => process[run[at].0].is_empty(),
            "WF" | "SF" => is_fair(process, &run[run.len() - period..], self.1, self.0 == "SF"),
            "not" => !p(at),
            "&" => p(at) && q(at),
            "or" => p(at) || q(at),
            "=>" => !p(at) || q(at),
            "G" => future(at).all(p),
            "F" => future(at).any(p),
            "X" => future(at).nth(1).is_some_and(p),
            "H" => past(at).all(p),
            "O" => past(at).any(p),
            "Y" => past(at).nth(1).is_some_and(p),
            "U" => future(at).find(|&at| q(at) || !p(at)).is_some_and(q),
            "W" => future(at).find(|&at| q(at) || !p(at)).is_none_or(q),
            "R" => future(at).find(|&at| p(at) || !q(at)).is_none_or(q),
            "S" => past(at).find(|&at| q(at) || !p(at)).is_some_and(q),
            _ => past(at).find(|&at| p(at) || !q(at)).is_none_or(q),
        };
        (0..run.len()).map(value).collect()
    }
}

fn enables(process: &Process, state: usize, event: usize) -> bool {
    process[state].iter().any(|step| step.0 == event)
}

fn is_fair(process: &Process, cycle: &[Position], event: usize, is_strong: bool) -> bool {
    let enabled = cycle.iter().filter(|position| enables(process, position.0, event)).count();
    let is_owed = enabled > 0 && (is_strong || enabled == cycle.len());
    !is_owed || cycle.iter().any(|position| position.1 == Some(event))
}

/// Whether some run that starts with `stem`, and has at most `more` further steps, is one that is sought.
fn any_run(
    process: &Process,
    stem: &[Position],
    state: usize,
    more: usize,
    is_sought: &dyn Fn(&[Position], usize) -> bool,
) -> bool {
    if process[state].is_empty() {
        return is_sought(&[stem, &[(state, None)]].concat(), 0);
    }
    let closes = |start: usize| {
        stem[start].0 == state && is_sought(&[stem, &stem[start..].repeat(3)].concat(), stem.len() - start)
    };
    let goes_on = |&(event, target): &(usize, usize)| {
        any_run(process, &[stem, &[(state, Some(event))]].concat(), target, more - 1, is_sought)
    };
    (0..stem.len()).any(closes) || (more > 0 && process[state].iter().any(goes_on))
}

#[test]
fn random_formulas_agree_with_a_list_of_runs() {
    let mut verdicts = [0; 2];
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let row = |_| {
            (0..[0, 1, 1, 2, 2, 2, 2, 2][rng.usize(..8)]).map(|_| (rng.usize(..3), rng.usize(..3))).collect()
        };
        let process: Process = (0..3).map(row).collect();
        let (formula, event, strong) = (Formula::random(rng, 3), rng.usize(..3), rng.bool());
        let strength = if strong { "S" } else { "W" };
        let (premise, fair) = match seed % 3 {
            0 => (String::new(), 0..0),
            1 => (format!("{strength}F({}) => ", EVENTS[event]), event..event + 1),
            _ => (format!("{strength}EF => "), 0..3),
        };
        let mut script = "transparent normal\nchannel a, b, h\n".to_owned();
        for (state, row) in process.iter().enumerate() {
            let steps =
                row.iter().map(|&(event, target)| format!(" [] {} -> P{target}", ["a", "b", "h"][event]));
            script += &format!("P{state} = STOP{}\n", steps.collect::<String>());
        }
        let subject = ["P0 \\ {h}", "normal(P0 \\ {h})", "(P0 [| {a} |] A) \\ {h}"][rng.usize(..3)];
        script += &format!("A = a -> A\nassert {subject} |= LTL: \"{premise}{}\"", formula.text());
        let outcome =
            &outcomes(&script, &if rng.bool() { plain(1) } else { Options::default().with_threads(1) })[0];
        let refutes = |run: &[Position], period: usize| {
            fair.clone().all(|event| is_fair(&process, &run[run.len() - period..], event, strong))
                && !formula.values(&process, run, period)[0]
        };
        let longest = outcome.counterexamples.first().map_or(6, |found| found.moves.len().max(6));
        let expected = !(0..=longest).any(|length| any_run(&process, &[], 0, length, &refutes));
        assert_eq!(outcome.holds(), Some(expected), "{script}\n{:?}", outcome.verdict);
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
}

#[test]
fn the_model_of_starvation_holds_as_written() {
    holds(include_str!("../../models/starvation.csp"));
}

#[test]
fn runs_end_and_count_their_internal_steps() {
    holds(
        r#"transparent diamond, normal
external prioritise
channel a, b
channel c : {0..2}
Count(n) = a -> Count(n + 1) [] b -> Count(0)
assert a -> SKIP |= LTL: "[a] & X [tick] & XX deadlock & not XXX true"
assert diamond(a -> STOP |~| b -> STOP) |= LTL: "[tau] & X controller(a, b)"
assert b -> normal(a -> STOP |~| b -> STOP) |= LTL: "X [tau]"
assert c?x -> STOP |= LTL: "[c] & e(c.(1 + 1)) & deadlock(a, b) & not deterministic(c.0, c.1)"
assert not CHAOS({a}) |= LTL: "F [a]"
assert not Count(0) |= LTL: "G F [a]"
assert prioritise(Count(0), <{}, {b}, {a}>) |= LTL: "G [b]"
"#,
    );
}

#[test]
fn a_failure_is_a_lasso() {
    let script = "channel a, b, c\nP = b -> c -> P\nassert a -> P |= LTL: \"F deadlock\"";
    let outcome = &outcomes(script, &plain(1))[0];
    assert_eq!(super::trace(outcome), ["a", "b", "c"]);
    assert_eq!(outcome.counterexamples[0].violation, Violation::Run { loop_start: Some(1) });
}

#[test]
fn an_assertion_that_cannot_be_checked_is_an_error_of_its_own() {
    let deep = format!("STOP |= LTL: \"{}\"", "(".repeat(5000));
    for (claim, message) in [
        (r#"STOP |= CTL: "AG e(a)""#, "CTL cannot be checked"),
        (r#"STOP |= LTL: "G {x > 1}""#, "not supported"),
        (r#"STOP |= LTL: "G ([a]""#, "expected `)`"),
        (r#"STOP |= LTL: "[]""#, "expected an expression"),
        (r#"STOP |= LTL: "é""#, "expected a formula"),
        (r#"STOP |= LTL: "F [nowhere]""#, "nowhere"),
        (r#"STOP |= LTL: "[a] or [a] & [a]""#, "add brackets"),
        (r#"STOP |= LTL: "G WEF""#, "must start"),
        (r#"a -> (1 / 0 == 1 & STOP) |= LTL: "true""#, "zero"),
        (&deep, "may nest"),
    ] {
        let found = outcomes(&format!("channel a\nassert {claim}\nassert STOP [T= STOP"), &plain(1));
        assert!(
            matches!(&found[0].verdict, Verdict::Error(error) if error.message.contains(message)),
            "{claim}: {:?}",
            found[0].verdict
        );
        assert_eq!(found[1].verdict, Verdict::Passed);
    }
}
