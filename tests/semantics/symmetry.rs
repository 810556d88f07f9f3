//! Symmetry reduction agrees with the reference semantics, on random symmetric networks and on ones with a single flaw
//! that a careless proof would miss. The reference knows nothing of symmetry, and sees each machine written out.

use std::cell::RefCell;

use aeting::check::{Outcome, Reduce, Technique, Violation};
use aeting::model::Model;
use itertools::{Itertools, iproduct};

use crate::comparison::{Comparison, Question};
use crate::random::{Dice, for_all};
use crate::reference::claim::Claim;
use crate::reference::graph::{Event, Events, set_of};
use crate::reference::process::{C0, E0, FEW_EVENTS, Operator, Process, Script, Side, Value};

const THREADS: Event = 3;
const DATA: Event = 2;
/// Larger networks are passed over.
const STATES: usize = 300;
/// The reference is too slow to normalise a larger one, as a specification or for determinism.
const NORMALISED_STATES: usize = 40;

/// The events of one channel: the first, and how many threads and data each has.
#[derive(Clone, Copy, PartialEq)]
struct Channel(Event, usize, bool);

/// The hidden channels, which [`spell`] names.
const INNER: [(&str, Channel); 4] = [
    ("p", Channel(E0 + 3, 1, false)),
    ("q", Channel(E0 + 6, 1, false)),
    ("put", Channel(E0 + 9, 1, true)),
    ("tell", Channel(E0 + 15, 2, false)),
];
const HIDDEN: std::ops::Range<Event> = E0 + 3..E0 + 24;
/// `a`, `c.datum` and `e.thread`.
const OUTER: [Channel; 3] = [Channel(FEW_EVENTS[0], 0, false), Channel(C0, 0, true), Channel(E0, 1, false)];

impl Channel {
    fn event(self, threads: &[Event], datum: Event) -> Event {
        let index = threads[..self.1].iter().fold(0, |index, thread| index * THREADS + thread);
        self.0 + if self.2 { index * DATA + datum } else { index }
    }
}

/// Gives the hidden events their fields. The reference numbers them as events of `e`.
fn spell(mut text: String, thread: fn(Event) -> String, declaration: &str) -> String {
    for ((name, channel), first, second, datum) in iproduct!(INNER, 0..THREADS, 0..THREADS, 0..DATA) {
        let threads = [first, second][..channel.1].iter().map(|&it| thread(it)).collect_vec();
        let fields = threads.into_iter().chain(channel.2.then(|| datum.to_string())).join(".");
        let number = channel.event(&[first, second], datum) - E0;
        for end in [' ', ',', '}'] {
            text = text.replace(&format!("e.{number}{end}"), &format!("{name}.{fields}{end}"));
        }
    }
    format!("{declaration}\nchannel p, q : Id\nchannel put : Id.{{0, 1}}\nchannel tell : Id.Id\n{text}")
}

/// Where a field's value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Own,
    Remembered,
    Any,
    /// Any, which is remembered from then on.
    Input,
}

#[derive(Clone, Copy)]
struct Action {
    channel: Channel,
    thread: Source,
    datum: Source,
    next: usize,
    forgets: bool,
}

/// The actions of each control state, and whether the choice among them is internal.
type Template = Vec<(Vec<Action>, bool)>;

fn template(dice: &mut Dice, channels: &[Channel], has_identity: bool) -> Template {
    let count = 2 + dice.below(2);
    let state = |index: usize| {
        let action = |nth| {
            let sources = [Source::Any, Source::Input, Source::Input, Source::Remembered];
            let (channel, forgets) = (dice.pick(channels), !dice.one_in(3));
            let thread = if has_identity && channel.1 < 2 { Source::Own } else { dice.pick(&sources) };
            let next = if nth == 0 { (index + 1) % count } else { dice.below(count) };
            Action { channel, thread, datum: dice.pick(&sources), next, forgets }
        };
        ((0..if has_identity { 1 + index % 2 } else { 4 }).map(action).collect(), dice.one_in(6))
    };
    (0..count).map(state).collect()
}

/// A control state, and the thread and the datum that are remembered.
type State = (usize, Option<Event>, Option<Event>);

/// The values of a field, each with what is remembered after it.
fn values(source: Source, count: Event, own: Event, known: Option<Event>) -> Vec<(Event, Option<Event>)> {
    match (source, known) {
        (Source::Own, _) => vec![(own, known)],
        (Source::Remembered, Some(value)) => vec![(value, known)],
        (Source::Input, _) => (0..count).map(|value| (value, Some(value))).collect(),
        _ => (0..count).map(|value| (value, known)).collect(),
    }
}

fn call(index: usize) -> Process {
    Operator::Call(index, Value::Literal(0)).of([])
}

/// Writes out a template for one thread or for none, as a definition for each state.
fn instance(template: &Template, own: Option<Event>, definitions: &mut Vec<Process>) -> Process {
    let (first, mut states) = (definitions.len(), indexmap::IndexSet::<State>::from([(0, None, None)]));
    while let Some(&(control, thread, datum)) = states.get_index(definitions.len() - first) {
        let mut branches = Vec::new();
        for action in &template[control].0 {
            let Channel(_, threads, has_datum) = action.channel;
            let threads = values(
                if threads > 0 { action.thread } else { Source::Own },
                THREADS,
                own.unwrap_or(0),
                thread,
            );
            let data = values(if has_datum { action.datum } else { Source::Own }, DATA, 0, datum);
            let senders = own.map_or(0..THREADS, |own| own..own + 1);
            for ((other, thread), (value, datum), sender) in iproduct!(threads, data, senders) {
                let next = if action.forgets && action.next == 0 {
                    (0, None, None)
                } else {
                    (action.next, thread, datum)
                };
                let event = action.channel.event(&[other, sender], value);
                branches.push((event, first + states.insert_full(next).0));
            }
        }
        let prefixes =
            branches.into_iter().unique().map(|(event, next)| Operator::Prefix(event).of([call(next)]));
        let choice = if template[control].1 { Operator::Internal } else { Operator::External };
        definitions.push(prefixes.reduce(|left, right| choice.clone().of([left, right])).unwrap());
    }
    call(first)
}

/// Threads and a server, against a specification. Each treats all threads alike, and all data.
fn symmetric(dice: &mut Dice, outer: &[Channel]) -> Script {
    let mut definitions = Vec::new();
    let inner = (0..2).map(|_| dice.pick(&INNER).1).collect_vec();
    let worker = template(dice, &[&inner, &inner, outer].concat(), true);
    let workers = (0..THREADS).map(|own| instance(&worker, Some(own), &mut definitions)).collect_vec();
    let server = template(dice, &inner, false);
    let mut server = instance(&server, None, &mut definitions);
    if dice.one_in(3) {
        server = Operator::Transparent(dice.pick(&["normal", "diamond", "sbisim"])).of([server]);
    }
    let hidden: Events = set_of(HIDDEN);
    let system = Operator::Parallel(hidden).of([Operator::Interleave.replicated().of(workers), server]);
    let mut system = Operator::Hide(hidden).of([system]);
    if dice.one_in(8) {
        system = Operator::Prioritise(vec![0, 1 << FEW_EVENTS[0]]).of([system]);
    }
    let root = match dice.one_in(3) {
        true => system,
        false => {
            let specification = template(dice, outer, false);
            Operator::Either.of([instance(&specification, None, &mut definitions), system])
        }
    };
    definitions.push(root);
    Script { definitions }
}

/// Changes one state of one machine, on both sides or in the implementation alone.
fn flawed(dice: &mut Dice, mut script: Script) -> Script {
    let at = dice.below(script.definitions.len() - 1);
    let state = script.definitions[at].clone();
    let in_order = |rest, thread| Operator::Prefix(INNER[0].1.event(&[thread], 0)).of([rest]);
    let changed = match dice.below(4) {
        0 => Operator::Stop.of([]),
        1 => Operator::External.of([state.clone(), Operator::Prefix(FEW_EVENTS[1]).of([call(at)])]),
        2 => Operator::Internal.of([state.clone(), call(at.saturating_sub(1))]),
        _ => Operator::External.of([state.clone(), (0..THREADS).fold(call(at), in_order)]),
    };
    script.definitions[at] = if dice.one_in(2) { changed } else { Operator::Either.of([state, changed]) };
    script
}

/// The outcomes with no reduction, with symmetry alone, and with a portfolio that starts at once.
fn outcomes(cases: u32, roll: fn(&mut Dice) -> Script, spelling: fn(String) -> String) -> Vec<[Outcome; 3]> {
    let all = RefCell::new(Vec::new());
    for_all(cases, roll, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        let (mut questions, comparison) = (comparison.questions(), comparison.with_spelling(spelling));
        let is_twin = script.definitions.last().is_some_and(|root| root.operator != Operator::Either);
        let normalises = |question: &Question| match question.claim {
            Claim::Refines(_) => is_twin || question.side == Side::Specification,
            Claim::Deterministic(_) => true,
            _ => false,
        };
        questions.retain(|question| comparison.states() <= NORMALISED_STATES || !normalises(question));
        let alone = comparison.answers(&questions, &[(Reduce::None, 1), (Reduce::Symmetry, 2)])?;
        let stacked = comparison.with_eager_states(5).answers(&questions, &[(Reduce::Auto, 1)])?;
        let rows = alone.into_iter().tuples().zip(stacked);
        all.borrow_mut().extend(rows.map(|((plain, alone), stacked)| [plain, alone, stacked]));
        Ok(())
    });
    all.into_inner()
}

fn integers(text: String) -> String {
    spell(text, |thread| thread.to_string(), "Id = {0..2}")
}

fn constructors(text: String) -> String {
    spell(text, |thread| format!("T{thread}"), "datatype Id = T0 | T1 | T2")
}

#[test]
fn symmetry_agrees_and_fires_in_every_model() {
    let mut all = outcomes(80, |dice| symmetric(dice, &OUTER), integers);
    all.extend(outcomes(80, |dice| symmetric(dice, &OUTER[..2]), constructors));
    let decided = all.iter().filter(|[_, alone, _]| alone.technique == Technique::Symmetry).collect_vec();
    for (model, holds) in iproduct!(Model::ALL, [true, false]) {
        let is_such = |it: &Outcome| it.assertion.model == model && it.holds() == Some(holds);
        assert!(decided.iter().any(|[_, alone, _]| is_such(alone)), "never {holds} in {model:?}");
    }
    let savings = decided.iter().filter(|[plain, alone, _]| 3 * alone.counts.states < plain.counts.states);
    assert!(savings.count() >= 5, "it hardly ever saves states");
    let mut found = decided.iter().flat_map(|[_, alone, _]| &alone.counterexamples);
    assert!(found.any(|it| matches!(it.violation, Violation::Divergence(_))));
}

#[test]
fn a_single_flaw_is_never_lost() {
    let roll = |dice: &mut Dice| {
        let script = symmetric(dice, &OUTER);
        flawed(dice, script)
    };
    let all = outcomes(60, roll, integers);
    let sizes = all
        .iter()
        .flat_map(|row| &row[1].symmetry.sets)
        .filter(|set| set.fields.iter().any(|it| it.ends_with(" e")));
    // The threads that the flaw leaves alone are still symmetric.
    assert!(sizes.filter(|set| set.values.len() == 2).count() >= 5);
    assert!(all.iter().filter(|row| row[1].symmetry.sets.is_empty()).count() >= 5);
}
