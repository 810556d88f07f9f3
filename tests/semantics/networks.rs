//! Random networks of small machines that mostly keep to themselves, as reductions need.

use itertools::Itertools;

use crate::random::Dice;
use crate::reference::graph::{Event, Events, members, set_of};
use crate::reference::process::{E0, FEW_EVENTS, Operator, Process, Script, Value};
use crate::text::TRANSPARENT;

/// A network of four to six machines, against a small specification or a twin with one step changed.
pub fn network(dice: &mut Dice) -> Script {
    build(dice, 16, 4)
}

/// The same, of machines that seldom have a choice, so that many are deterministic.
pub fn steady_network(dice: &mut Dice) -> Script {
    build(dice, 80, 4)
}

/// The same, of seven to nine machines. One in three is under a priority, and so is its twin.
pub fn large_network(dice: &mut Dice) -> Script {
    let mut script = build(dice, 16, 7);
    if dice.one_in(3) {
        let levels = vec![0, 1 << dice.pick(&FEW_EVENTS[1..]), 1 << FEW_EVENTS[0]];
        script.definitions.push(Operator::Prioritise(levels).of([script.root()]));
    }
    script
}

fn build(dice: &mut Dice, steadiness: usize, fewest: usize) -> Script {
    let mut builder = Builder { dice, definitions: Vec::new(), fresh: E0, steadiness };
    let alphabets = builder.alphabets(fewest);
    let terminates = builder.dice.one_in(5);
    let mut parts =
        alphabets.iter().map(|&alphabet| (builder.machine(alphabet, terminates), alphabet)).collect_vec();
    let all = alphabets.iter().fold(0, |union, alphabet| union | alphabet);
    let shown = all & set_of(FEW_EVENTS) | set_of(members(all).filter(|_| builder.dice.one_in(12)));
    if builder.dice.one_in(3) {
        let place = builder.dice.below(parts.len());
        parts.swap(0, place);
    }
    let composed = builder.compose(&parts, shown);
    let hidden = if builder.dice.one_in(5) { 0 } else { all & !shown };
    let system = builder.in_context(Operator::Hide(hidden).of([composed]), 5);
    builder.finish(system, all & !hidden)
}

/// Threads that read and write a bit, mostly while they hold a lock.
pub fn locking_network(dice: &mut Dice, count: Event) -> Script {
    let mut builder = Builder { dice, definitions: Vec::new(), fresh: E0 + 6 * count, steadiness: 0 };
    // For each thread: to acquire, to release, to read 0 and 1, and to write them.
    let own = |thread: Event| -> [Event; 6] { std::array::from_fn(|index| E0 + 6 * thread + index as Event) };
    let hold = |[acquire, release, ..]: [Event; 6]| prefix(acquire, prefix(release, call(0)));
    builder.definitions.push(Operator::External.replicated().of((0..count).map(own).map(hold)));
    for bit in 0..2 {
        let access = |own: [Event; 6]| {
            [prefix(own[2 + bit], call(1 + bit)), prefix(own[4], call(1)), prefix(own[5], call(2))]
        };
        builder.definitions.push(Operator::External.replicated().of((0..count).map(own).flat_map(access)));
    }
    let threads = (0..count).map(|thread| builder.thread(own(thread))).collect_vec();
    let hidden = set_of(E0..E0 + 6 * count);
    let system = Operator::Parallel(hidden)
        .of([Operator::Interleave.replicated().of(threads), Operator::Interleave.of([call(0), call(1)])]);
    builder.finish(Operator::Hide(hidden).of([system]), set_of(FEW_EVENTS))
}

struct Builder<'a, 'b> {
    dice: &'a mut Dice<'b>,
    definitions: Vec<Process>,
    fresh: Event,
    /// About five in this many states of a machine have a choice.
    steadiness: usize,
}

fn call(index: usize) -> Process {
    Operator::Call(index, Value::Literal(0)).of([])
}

fn prefix(event: Event, next: Process) -> Process {
    Operator::Prefix(event).of([next])
}

impl Builder<'_, '_> {
    fn finish(mut self, system: Process, shown: Events) -> Script {
        let root = match self.specification(shown) {
            Some(specification) => Operator::Either.of([specification, system]),
            None => {
                self.change_one_state();
                system
            }
        };
        self.definitions.push(root);
        Script { definitions: self.definitions }
    }

    /// A loop that reads the bit, writes it and shows what it read. Now and then it lets go of the lock too soon.
    fn thread(&mut self, [acquire, release, read_0, read_1, write_0, write_1]: [Event; 6]) -> Process {
        let (itself, early) = (self.definitions.len(), self.dice.one_in(4));
        let branches = [read_0, read_1].map(|read| {
            let end = if self.dice.one_in(6) {
                call(itself)
            } else {
                prefix(self.dice.pick(&FEW_EVENTS), call(itself))
            };
            let mut steps =
                [read, self.dice.pick(&[write_0, write_1]), self.dice.pick(&[write_0, write_1]), release];
            if early {
                steps.swap(2, 3);
            }
            steps.into_iter().rfold(end, |next, event| prefix(event, next))
        });
        self.definitions.push(prefix(acquire, Operator::External.of(branches)));
        call(itself)
    }

    fn event(&mut self) -> Events {
        self.fresh += 1;
        1 << (self.fresh - 1)
    }

    /// Each machine has an event of its own, and most share one with an earlier machine.
    fn alphabets(&mut self, fewest: usize) -> Vec<Events> {
        let count = fewest + self.dice.below(3);
        let mut alphabets = (0..count).map(|_| self.event()).collect_vec();
        for machine in 1..count {
            for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 2]) {
                let (link, other) = (self.event(), self.dice.below(machine));
                let partners =
                    self.dice.pick(&[[machine - 1; 2], [other; 2], [other; 2], [machine - 1, other]]);
                partners.into_iter().chain([machine]).for_each(|member| alphabets[member] |= link);
            }
        }
        for &event in &FEW_EVENTS[..1 + self.dice.below(3)] {
            alphabets[self.dice.below(count)] |= 1 << event;
        }
        alphabets
    }

    /// A cycle through the alphabet, with a few other ways to go.
    fn machine(&mut self, alphabet: Events, terminates: bool) -> Process {
        let mut events = members(alphabet).collect_vec();
        let turn = self.dice.below(events.len());
        events.rotate_left(turn);
        let (first, count) = (self.definitions.len(), events.len().clamp(2, 4));
        let ends = !terminates && self.dice.one_in(4);
        for state in 0..count {
            let next = match state + 1 == count {
                true if terminates => Operator::Skip.of([]),
                true if ends => Operator::Stop.of([]),
                _ => call(first + (state + 1) % count),
            };
            let step = prefix(events[state % events.len()], next);
            let other = prefix(self.dice.pick(&events), call(first + self.dice.below(count)));
            self.definitions.push(match self.dice.below(self.steadiness) {
                0..3 => Operator::External.of([step, other]),
                3 => Operator::Internal.of([step, other]),
                4 => Operator::Sliding.of([other, step]),
                5 if terminates => Operator::External.of([step, Operator::Skip.of([])]),
                _ => step,
            });
        }
        self.in_context(call(first), 25)
    }

    /// Composes machines in one of the ways that users do. Events outside `needed` may be hidden on the way.
    fn compose(&mut self, parts: &[(Process, Events)], needed: Events) -> Process {
        let union = |parts: &[(Process, Events)]| parts.iter().fold(0, |union, part| union | part.1);
        if let [(only, _)] = parts {
            return only.clone();
        }
        if self.dice.one_in(3) {
            let (machines, alphabets): (Vec<_>, _) = parts.iter().cloned().unzip();
            return Operator::Alphabetised(alphabets).replicated().of(machines);
        }
        let (left, right) = parts.split_at(1 + self.dice.below(parts.len() - 1));
        let operands = [self.compose(left, needed | union(right)), self.compose(right, needed | union(left))];
        let shared = union(left) & union(right);
        let composed = match self.dice.below(4) {
            0 => Operator::Alphabetised(vec![union(left), union(right)]),
            1 if shared == 0 => Operator::Interleave,
            1 if shared & needed == 0 => Operator::Linked(members(shared).map(|link| (link, link)).collect()),
            _ => Operator::Parallel(shared),
        };
        let hidden = if self.dice.one_in(3) { union(parts) & !needed } else { 0 };
        let composed = composed.of(operands);
        self.in_context(if hidden == 0 { composed } else { Operator::Hide(hidden).of([composed]) }, 12)
    }

    /// Now and then, puts a process under something that a reduction must respect.
    fn in_context(&mut self, process: Process, odds: usize) -> Process {
        if !self.dice.one_in(odds) {
            return process;
        }
        let [a, b, ..] = FEW_EVENTS;
        let any = E0 + self.dice.below((self.fresh - E0) as usize) as Event;
        let small = prefix(b, self.dice.pick(&[Operator::Stop, Operator::Skip]).of([]));
        match self.dice.below(10) {
            0 => Operator::Prioritise(vec![0, 1 << any, 1 << a]).of([process]),
            1 => Operator::Rename(vec![(any, a), (any, any), (a, b)]).of([process]),
            2 => Operator::Interrupt.of([process, small]),
            3 => Operator::Sequence.of([process, small]),
            4 => Operator::Exception(1 << any).of([process, small]),
            5 => Operator::External.of([small, process]),
            6 => Operator::Sliding.of([process, small]),
            7 => prefix(a, process),
            _ => Operator::Transparent(self.dice.pick(&TRANSPARENT)).of([process]),
        }
    }

    /// A specification that many networks meet, or none.
    fn specification(&mut self, shown: Events) -> Option<Process> {
        let itself = self.definitions.len();
        let any = |next: usize| members(shown).map(move |event| prefix(event, call(next)));
        let body = match self.dice.below(8) {
            0 => Operator::Chaos(shown).of([]),
            1 => Operator::Internal.replicated().of(any(itself).chain([Operator::Skip.of([])])),
            2 | 3 => {
                // One event never happens twice in a row, or, rarely, at all.
                let watched = self.dice.pick(&members(shown).collect_vec());
                let others = || members(shown & !(1 << watched)).map(|event| prefix(event, call(itself)));
                let stop = [Operator::Stop.of([]), Operator::Skip.of([])];
                let after = Operator::Internal.replicated().of(others().chain(stop.clone()));
                let once = (!self.dice.one_in(4)).then(|| prefix(watched, after));
                Operator::Internal.replicated().of(others().chain(once).chain(stop))
            }
            _ => return None,
        };
        self.definitions.push(body);
        Some(call(itself))
    }

    fn change_one_state(&mut self) {
        let index = self.dice.below(self.definitions.len());
        let same = self.definitions[index].clone();
        let changed = match self.dice.below(5) {
            0 => Operator::Stop.of([]),
            1 => Operator::Internal.of([same.clone(), Operator::Stop.of([])]),
            2 => Operator::Internal.of([same.clone(), Operator::Div.of([])]),
            3 => Operator::Sliding.of([same.clone(), same.clone()]),
            _ => Operator::Sliding.of([prefix(FEW_EVENTS[0], call(index)), same.clone()]),
        };
        self.definitions[index] = Operator::Either.of([changed, same]);
    }
}
