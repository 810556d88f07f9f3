//! Moving calls and returns agrees with the reference semantics, on random objects with several threads. Most have a few
//! stray transitions, so that an event only looks as if it could be moved.

use std::cell::RefCell;

use aeting::check::{Outcome, Reduce, Technique, Violation};
use aeting::model::Model;
use itertools::{Itertools, iproduct};

use crate::comparison::{Comparison, Question, options, session};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::reference::graph::{Event, Events, TAU, set_of};
use crate::reference::process::{E0, FEW_EVENTS, Operator, Process, Script, Side, Value};
use crate::text;

/// Larger networks are passed over.
const STATES: usize = 1200;
/// Each leaf is within this many states, and no network is, so that priorities and switches join the network.
const EAGER_STATES: usize = 16;
const MODELS: [Model; 3] = [Model::Traces, Model::Failures, Model::FailuresDivergences];

/// The events of a thread: two calls, two returns, and then the hidden ones.
const CALL: Event = 0;
const RETURN: Event = 2;
const ACT: Event = 4;
const LOCK: Event = 7;
const UNLOCK: Event = 8;
const ERROR: Event = 9;
const KINDS: Event = 10;
const START: Event = E0 + 3 * KINDS;

fn event(thread: Event, kind: Event) -> Event {
    E0 + thread * KINDS + kind
}

fn events(kinds: std::ops::Range<Event>) -> Events {
    set_of(iproduct!(0..3, kinds).map(|(thread, kind)| event(thread, kind)))
}

/// The transitions of each state.
type Machine = Vec<Vec<(Event, usize)>>;

/// For each call, the actions that may follow it, each with its return.
type Operations = Vec<Vec<(Event, Event)>>;

fn thread(own: Event, operations: &Operations, locks: bool) -> Machine {
    let mut rows: Machine = vec![Vec::new()];
    let add = |rows: &mut Machine, row: Vec<(Event, usize)>| {
        rows.iter().position(|known| !row.is_empty() && *known == row).unwrap_or_else(|| {
            rows.push(row);
            rows.len() - 1
        })
    };
    let step = |rows: &mut Machine, kind, next| add(rows, vec![(event(own, kind), next)]);
    for (call, actions) in (CALL..).zip(operations) {
        let mut body = Vec::new();
        for &(action, result) in actions {
            let end = step(&mut rows, RETURN + result, 0);
            body.push((event(own, action), if locks { step(&mut rows, UNLOCK, end) } else { end }));
        }
        let body = add(&mut rows, body);
        let first = if locks { step(&mut rows, LOCK, body) } else { body };
        rows[0].push((event(own, call), first));
    }
    rows
}

/// A lock, whose holder may have to wait for an event outside.
fn lock(threads: Event, waits: bool) -> Machine {
    let all = |kind, next| (0..threads).map(|own| (event(own, kind), next)).collect_vec();
    match waits {
        true => vec![all(LOCK, 1), vec![(FEW_EVENTS[1], 2)], all(UNLOCK, 0)],
        false => vec![all(LOCK, 1), all(UNLOCK, 0)],
    }
}

/// Adds, redirects, relabels or removes one transition.
fn stray(dice: &mut Dice, machines: &mut [Machine], threads: Event) {
    let at = dice.below(machines.len());
    let owner = if at < threads as usize && !dice.one_in(4) { at } else { dice.below(threads as usize) };
    let label = match dice.below(8) {
        0 | 1 => TAU,
        2 => FEW_EVENTS[0],
        _ => event(owner as Event, dice.pick(&[CALL, CALL + 1, RETURN, RETURN + 1, ACT, ACT + 1, ERROR])),
    };
    let (source, target) = (dice.below(machines[at].len()), dice.below(machines[at].len()));
    let row = &mut machines[at][source];
    match (dice.below(6), row.last_mut()) {
        (0, _) => drop(row.pop()),
        (1, Some(last)) => last.0 = label,
        (2, Some(last)) => last.1 = target,
        _ => row.push((label, target)),
    }
}

fn define(machine: &Machine, definitions: &mut Vec<Process>) -> Process {
    let first = definitions.len();
    let call = |state: usize| Operator::Call(first + state, Value::Literal(0)).of([]);
    for row in machine {
        // A hidden prefix in a choice would nest for ever, so a τ step is a timeout.
        let (silent, visible): (Vec<_>, Vec<_>) = row.iter().partition(|step| step.0 == TAU);
        let prefixes = visible.into_iter().map(|(event, next)| Operator::Prefix(event).of([call(next)]));
        let choice = prefixes.reduce(|left, right| Operator::External.of([left, right]));
        let timeout = |choice, (_, next): (Event, usize)| Operator::Sliding.of([choice, call(next)]);
        definitions.push(silent.into_iter().take(1).fold(choice.unwrap_or(Operator::Stop.of([])), timeout));
    }
    call(0)
}

/// The threads, beside each other machine on the events of that.
fn compose(machines: &[Machine], threads: Event, definitions: &mut Vec<Process>) -> Process {
    let (own, shared) = machines.split_at(threads as usize);
    let all = own.iter().map(|machine| define(machine, definitions));
    let all = all.reduce(|left, right| Operator::Interleave.of([left, right])).unwrap();
    shared.iter().fold(all, |all, machine| {
        let alphabet = set_of(machine.iter().flatten().map(|step| step.0).filter(|&it| it >= E0));
        Operator::Parallel(alphabet).of([all, define(machine, definitions)])
    })
}

/// Makes each thread a copy of the first.
fn make_alike(machines: &mut [Machine], threads: Event) {
    for own in 1..threads {
        let shift = |label: Event| {
            label.checked_sub(E0).map_or(label, |it| event((it / KINDS + own) % threads, it % KINDS))
        };
        let row = |row: &Vec<(Event, usize)>| row.iter().map(|&(label, next)| (shift(label), next)).collect();
        machines[own as usize] = machines[0].iter().map(row).collect();
    }
}

/// If the threads are to be `alike`, only a stray transition of another machine or one last one breaks the symmetry.
fn linearised(dice: &mut Dice, alike: bool) -> Script {
    let (threads, has_errors, waits) = (if dice.one_in(4) { 3 } else { 2 }, dice.one_in(3), dice.one_in(4));
    let actions = if has_errors { vec![ACT, ACT + 1, ACT + 2, ERROR] } else { vec![ACT, ACT + 1, ACT + 2] };
    let mut operation =
        |_| (0..1 + dice.below(2)).map(|_| (dice.pick(&actions), dice.below(2) as Event)).collect();
    let operations: Operations = (threads..4).map(&mut operation).collect();
    let mut object: Machine = vec![Vec::new(); 2];
    for (state, &action) in iproduct!(0..2, &actions) {
        let next = dice.below(2);
        if if action == ERROR { state == 1 } else { !dice.one_in(4) } {
            object[state].extend((0..threads).map(|own| (event(own, action), next)));
        }
    }
    let machines =
        |locks| (0..threads).map(|own| thread(own, &operations, locks)).chain([object.clone()]).collect_vec();
    let locks = threads == 2 && !dice.one_in(3);
    let (mut left, mut right) = (machines(false), machines(locks));
    if locks {
        right.push(lock(threads, waits));
        left.extend(waits.then(|| vec![vec![(FEW_EVENTS[1], 0), (TAU, 1)], vec![]]));
    }
    if dice.one_in(3) {
        stray(dice, &mut left[..=threads as usize], threads);
        if !locks {
            right.clone_from(&left);
        }
    }
    for _ in 0..dice.below(3) {
        let side = if dice.one_in(2) { &mut left } else { &mut right };
        stray(dice, side, threads);
    }
    for side in [&mut left, &mut right].into_iter().filter(|_| alike) {
        make_alike(side, threads);
        if dice.one_in(8) {
            stray(dice, side, threads);
        }
    }
    let (mut definitions, errors) = (Vec::new(), events(ERROR..KINDS));
    let (visible, hidden) = (events(CALL..ACT) | set_of(FEW_EVENTS), events(ACT..ERROR) | 1 << START);
    let [mut specification, mut process] =
        [left, right].map(|side| compose(&side, threads, &mut definitions));
    let ranked = |inner| Operator::Prioritise(vec![errors, visible | hidden]).of([inner]);
    if dice.one_in(if has_errors { 2 } else { 6 }) {
        specification = ranked(specification);
    }
    if dice.one_in(5) {
        process = ranked(process);
    }
    if dice.one_in(3) {
        process = Operator::Prefix(START).of([process]);
    }
    if has_errors {
        let ends = [
            Operator::Chaos(visible),
            Operator::Div,
            Operator::Run(visible),
            Operator::Chaos(events(CALL..RETURN)),
        ];
        let at = dice.pick(&[0, 0, 0, 1, 1, 2, 3]);
        specification = Operator::Exception(errors).of([specification, ends[at].clone().of([])]);
    }
    let shown = if dice.one_in(4) { 0 } else { errors };
    let sides =
        [Operator::Hide(hidden | errors).of([specification]), Operator::Hide(hidden | shown).of([process])];
    definitions.push(Operator::Either.of(sides));
    Script { definitions }
}

#[test]
fn moving_calls_and_returns_agrees_and_fires() {
    let all = RefCell::new(Vec::new());
    for_all(
        100,
        |dice| linearised(dice, false),
        |script| {
            let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
            let questions = iproduct!([Side::Implementation, Side::Specification], MODELS)
                .map(|(side, model)| Question { claim: Claim::Refines(model), side })
                .collect_vec();
            let settings = [Reduce::None, Reduce::Movers, Reduce::Auto].map(|reduce| (reduce, 1));
            let outcomes = comparison.with_eager_states(EAGER_STATES).answers(&questions, &settings)?;
            let operators = script.parts(Side::Specification).1;
            let has = |test: fn(&Operator) -> bool| operators.iter().any(|operator| test(operator));
            let gives_up = has(|it| matches!(it, Operator::Exception(_)))
                && has(|it| matches!(it, Operator::Prioritise(_)));
            let rows = outcomes.as_chunks::<3>().0.iter().cloned().enumerate();
            all.borrow_mut().extend(rows.map(|(index, row)| (row, gives_up && index < MODELS.len())));
            Ok(())
        },
    );
    let all = all.into_inner();
    let decided = all.iter().filter(|([_, moved, _], _)| moved.technique == Technique::Movers).collect_vec();
    for (model, holds) in iproduct!(MODELS, [true, false]) {
        let is_such = |it: &Outcome| it.assertion.model == model && it.holds() == Some(holds);
        let count = decided.iter().filter(|([_, moved, _], _)| is_such(moved)).count();
        assert!(count >= 10, "{count} times {holds} in {model:?}");
    }
    let saves = |[plain, moved, _]: &[Outcome; 3]| {
        moved.holds() == Some(true) && 2 * moved.counts.states < plain.counts.states
    };
    assert!(decided.iter().filter(|(row, _)| saves(row)).count() >= 20, "it hardly ever saves states");
    assert!(decided.iter().any(|(_, gives_up)| *gives_up), "it never meets a specification that gives up");
    let mut found = decided.iter().flat_map(|([_, moved, _], _)| &moved.counterexamples);
    assert!(found.any(|it| matches!(it.violation, Violation::Divergence(_))));
}

/// Gives each kind of event a channel, whose field is the thread.
fn with_channels(mut text: String) -> String {
    for (thread, kind, end) in iproduct!(0..3, 0..KINDS, [' ', ',', '}']) {
        text =
            text.replace(&format!("e.{}{end}", event(thread, kind) - E0), &format!("k{kind}.T{thread}{end}"));
    }
    format!(
        "datatype Id = T0 | T1 | T2\nchannel {} : Id\n{text}",
        (0..KINDS).map(|kind| format!("k{kind}")).join(", ")
    )
}

/// The reference cannot read these events, so this compares with plain search, which the test above compares with it.
#[test]
fn symmetry_stacked_on_it_agrees_with_plain_search() {
    let decided = RefCell::new(Vec::new());
    for_all(
        200,
        |dice| linearised(dice, true),
        |script| {
            let [left, right] =
                [Side::Specification, Side::Implementation].map(|side| text::root(script, side));
            let assertion =
                |model| text::assertion(&Claim::Refines(model), &left, &right) + " :[symmetry reduce]";
            let source = with_channels(format!("{script:?}{}", MODELS.map(assertion).join("\n")));
            for index in 0..MODELS.len() {
                let mut session = session(&source)?;
                session.set_eager_states(EAGER_STATES);
                let [reduced, plain] =
                    [Reduce::Auto, Reduce::None].map(|reduce| session.check(index, &options(reduce, 1)));
                if plain.holds().is_some() && reduced.holds() != plain.holds() {
                    return Err(format!(
                        "assertion {index} gave {:?} by {:?}",
                        reduced.verdict, reduced.technique
                    ));
                }
                let saves = 4 * reduced.counts.states < plain.counts.states;
                decided
                    .borrow_mut()
                    .extend((reduced.technique == Technique::Symmetry).then(|| (reduced.holds(), saves)));
            }
            Ok(())
        },
    );
    let counts = decided.into_inner().into_iter().counts();
    for case in [(Some(true), true), (Some(false), false)] {
        assert!(counts.get(&case).is_some_and(|&count| count >= 20), "{counts:?}");
    }
}
