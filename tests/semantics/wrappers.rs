//! `prioritise` and `chase` inside a larger network, at sizes that make them join it.

use std::cell::RefCell;

use aeting::check::{Outcome, Reduce};
use itertools::Itertools;

use crate::chase::walk;
use crate::comparison::Comparison;
use crate::random::{Dice, for_all, shuffled};
use crate::reference::graph::{Event, Events, members, set_of};
use crate::reference::process::{E0, FEW_EVENTS, Operator, Process, Script, Side, Value};

/// Larger networks are passed over.
const STATES: usize = 500;
/// Every timed machine has this event.
const TOCK: Event = FEW_EVENTS[0];

struct Builder<'a, 'b> {
    dice: &'a mut Dice<'b>,
    definitions: Vec<Process>,
}

fn call(index: usize) -> Process {
    Operator::Call(index, Value::Literal(0)).of([])
}

impl Builder<'_, '_> {
    /// Some of a few events.
    fn events(&mut self, among: Events, odds: usize) -> Events {
        set_of(members(among).filter(|_| self.dice.one_in(odds)))
    }

    /// A machine in which each state has the prefixes that `row` gives, to states that are numbered from 0.
    fn machine(
        &mut self,
        states: usize,
        mut row: impl FnMut(&mut Dice, usize) -> Vec<(Event, usize)>,
    ) -> Process {
        let first = self.definitions.len();
        for state in 0..states {
            let prefix = |(event, to)| Operator::Prefix(event).of([call(first + to)]);
            let branches = row(self.dice, state).into_iter().map(prefix);
            self.definitions
                .push(Operator::External.replicated().of(branches.chain([Operator::Stop.of([])])));
        }
        call(first)
    }

    /// A cycle through an alphabet, in which time mostly may pass.
    fn timed(&mut self, alphabet: Events) -> Process {
        let (events, states) = (members(alphabet).collect_vec(), 2 + self.dice.below(3));
        let machine = self.machine(states, |dice, state| {
            let mut row = vec![(dice.pick(&events), (state + 1) % states)];
            row.extend(dice.one_in(2).then(|| (dice.pick(&events), dice.below(states))));
            row.extend((!dice.one_in(8)).then(|| (TOCK, dice.pick(&[state, state, (state + 1) % states]))));
            row
        });
        match self.dice.below(12) {
            0 => Operator::Sliding.of([machine, Operator::Skip.of([])]),
            1 => Operator::Internal.of([machine, Operator::Run(1 << TOCK).of([])]),
            _ => machine,
        }
    }

    /// Timed machines side by side, with priorities and hiding at several depths. It gives its alphabet too.
    fn timed_network(&mut self, machines: usize, only_time: bool) -> (Process, Events) {
        if machines == 1 {
            let alphabet = self.events(set_of(E0..E0 + 5), 3) | 1 << self.dice.pick(&FEW_EVENTS[1..]);
            return (self.timed(alphabet), alphabet | 1 << TOCK);
        }
        let split = 1 + self.dice.below(machines - 1);
        let [(left, ours), (right, theirs)] =
            [split, machines - split].map(|n| self.timed_network(n, only_time));
        let shared = ours & theirs & (self.events(!0, 2) | 1 << TOCK);
        let hidden = self.events((ours | theirs) & !(1 << TOCK), 3);
        let process = Operator::Hide(hidden).of([Operator::Parallel(shared).of([left, right])]);
        let alphabet = (ours | theirs) & !hidden;
        let high = if only_time { 0 } else { self.events(alphabet & !(1 << TOCK), 3) };
        let process = match self.dice.below(5) {
            0 => process,
            1 => Operator::Prioritise(vec![high, alphabet & !high]).of([process]),
            _ => Operator::Prioritise(vec![0, high, 1 << TOCK]).of([process]),
        };
        match self.dice.below(12) {
            0 => (
                Operator::Interrupt.of([process, Operator::Prefix(E0).of([Operator::Skip.of([])])]),
                alphabet | 1 << E0,
            ),
            1 => (Operator::Sequence.of([process, Operator::Run(1 << TOCK).of([])]), alphabet),
            _ => (process, alphabet),
        }
    }

    /// The process against itself with one state changed.
    fn finish(mut self, process: Process) -> Script {
        let index = self.dice.below(self.definitions.len());
        let same = self.definitions[index].clone();
        let extra = Operator::Prefix(self.dice.pick(&FEW_EVENTS)).of([call(index)]);
        self.definitions[index] = Operator::Either.of([Operator::External.of([extra, same.clone()]), same]);
        self.definitions.push(process);
        Script { definitions: self.definitions }
    }
}

fn timed_script(dice: &mut Dice) -> Script {
    let (machines, only_time) = (3 + dice.below(3), dice.one_in(2));
    let mut builder = Builder { dice, definitions: Vec::new() };
    let (process, _) = builder.timed_network(machines, only_time);
    let hidden = builder.events(set_of(FEW_EVENTS), 4);
    builder.finish(Operator::Hide(hidden).of([process]))
}

/// Cells that visible events fill and hidden ones move on, so that the order of those matters, beside a partner.
fn chased_script(dice: &mut Dice) -> Script {
    let mut builder = Builder { dice, definitions: Vec::new() };
    let hidden = set_of(E0..E0 + 5);
    let silent = members(hidden).collect_vec();
    let cell = |_| {
        let (mut alphabet, is_eager) = (0, builder.dice.one_in(6));
        let process = builder.machine(3, |dice, state| {
            let mut row = vec![(dice.pick(&FEW_EVENTS), dice.pick(&[1, 1, state, 0]))];
            let moves = (0..2).map(|_| (dice.pick(&silent), dice.pick(&[2, 2, state])));
            row.extend(
                moves.filter(|&(_, to)| (state > 0 || is_eager) && to > state).unique_by(|step| step.0),
            );
            alphabet |= set_of(row.iter().map(|step| step.0));
            row
        });
        (process, alphabet & hidden)
    };
    let cells = (0..4).map(cell).collect_vec().into_iter();
    let join = |(left, ours): (Process, Events), (right, theirs)| {
        (Operator::Parallel(ours & theirs).of([left, right]), ours | theirs)
    };
    let chased =
        Operator::Unspecified("chase").of([Operator::Hide(hidden).of([cells.reduce(join).unwrap().0])]);
    let chased = match builder.dice.below(6) {
        0 => Operator::Prioritise(vec![1 << FEW_EVENTS[1], 1 << TOCK]).of([chased]),
        1 => Operator::Exception(1 << FEW_EVENTS[1]).of([chased, Operator::Run(1 << TOCK).of([])]),
        _ => chased,
    };
    let partner = builder.timed(set_of(FEW_EVENTS));
    let (shared, concealed) = (builder.events(set_of(FEW_EVENTS), 2), builder.events(set_of(FEW_EVENTS), 4));
    builder.finish(Operator::Hide(concealed).of([Operator::Parallel(shared).of([partner, chased])]))
}

#[test]
fn nested_priorities_agree_with_the_reference() {
    let outcomes = RefCell::new(Vec::<Outcome>::new());
    for_all(60, timed_script, |script| {
        let Some(comparison) = Comparison::new(script, STATES) else { return Ok(()) };
        let questions = &shuffled(comparison.questions(), script)[..10];
        let settings = [(Reduce::Auto, 1), (Reduce::Compose, 2)];
        outcomes.borrow_mut().extend(comparison.with_eager_states(5).answers(questions, &settings)?);
        Ok(())
    });
    let verdicts = outcomes.into_inner().iter().map(Outcome::holds).counts();
    assert!(verdicts[&Some(true)] >= 100 && verdicts[&Some(false)] >= 100, "{verdicts:?}");
}

/// The graphs come from stepping terms, where `chase` is always a leaf.
#[test]
fn chase_in_a_network_agrees_with_chase_as_a_leaf() {
    let outcomes = RefCell::new(Vec::<Outcome>::new());
    for_all(40, chased_script, |script| {
        let graphs = [Side::Specification, Side::Implementation].map(|side| walk(script, side));
        let [Some(specification), Some(process)] = graphs else { return Ok(()) };
        let comparison = Comparison::of_graphs(script, [specification, process]).with_eager_states(4);
        let questions = &shuffled(comparison.questions(), script)[..12];
        outcomes.borrow_mut().extend(comparison.answers(questions, &[(Reduce::Auto, 2)])?);
        Ok(())
    });
    let outcomes = outcomes.into_inner();
    let components =
        outcomes.iter().flat_map(|outcome| &outcome.counterexamples).flat_map(|it| &it.components);
    let opened = components.filter(|it| it.sketch.starts_with("chase") && !it.operands.is_empty());
    assert!(opened.count() >= 20, "chase hardly ever joins its network");
}
