//! Small random scripts over every operator, and how they shrink. Every component has finitely many states.

use itertools::Itertools;

use crate::random::{Case, Dice};
use crate::reference::graph::{Event, Events, members, set_of};
use crate::reference::process::{FEW_EVENTS, Operator, Process, Script, Side, Value};
use crate::text::TRANSPARENT;

/// A script that uses no compression.
pub fn plain(dice: &mut Dice) -> Script {
    script(dice, false)
}

/// A script with compressions all through it.
pub fn compressed(dice: &mut Dice) -> Script {
    script(dice, true)
}

fn script(dice: &mut Dice, compresses: bool) -> Script {
    let count = 1 + dice.below(3);
    let mut writer = Writer { dice, compresses, definitions: count };
    let mut definitions = Vec::new();
    for _ in 0..count {
        let size = 2 + writer.dice.below(7);
        definitions.push(writer.process(size));
    }
    // Two sides that differ in one place often refine each other in just some of the models.
    let mut place = writer.dice.pick(&[0, count - 1, count - 1]);
    let mut changed = &mut definitions[place];
    while !changed.operands.is_empty() && !writer.dice.one_in(4) {
        place = writer.dice.below(changed.operands.len());
        changed = &mut changed.operands[place];
    }
    *changed = Operator::Either.of([changed.clone(), writer.variant(changed)]);
    let size = 1 + writer.dice.below(4);
    let root = writer.over_calls(size);
    definitions.push(root);
    finite(Script { definitions })
}

struct Writer<'a, 'b> {
    dice: &'a mut Dice<'b>,
    compresses: bool,
    definitions: usize,
}

impl Writer<'_, '_> {
    fn process(&mut self, size: usize) -> Process {
        let process = match size {
            0 => self.constant(),
            _ if self.dice.below(5) < 2 => self.prefix().of([self.process(size - 1)]),
            _ if self.dice.one_in(4) => self.unary().of([self.process(size - 1)]),
            _ if self.dice.one_in(5) => self.replicated(|writer| writer.process(size / 2)),
            _ => {
                let left = self.dice.below(size);
                self.binary().of([self.process(left), self.process(size - 1 - left)])
            }
        };
        self.perhaps_compressed(process, 6)
    }

    /// Operators over the definitions, which a checker is likely to run as a network.
    fn over_calls(&mut self, size: usize) -> Process {
        let process = match size {
            0 | 1 => Operator::Call(self.definitions - 1, self.value()).of([]),
            _ if self.dice.one_in(3) => self.unary().of([self.over_calls(size - 1)]),
            _ => {
                let mut operands = [self.over_calls(size - 1), self.call()];
                operands.rotate_left(self.dice.below(2));
                self.binary().of(operands)
            }
        };
        self.perhaps_compressed(process, 2)
    }

    fn perhaps_compressed(&mut self, process: Process, odds: usize) -> Process {
        if self.compresses && self.dice.one_in(odds) {
            return Operator::Transparent(self.dice.pick(&TRANSPARENT)).of([process]);
        }
        process
    }

    fn variant(&mut self, process: &Process) -> Process {
        let (same, other) = (process.clone(), self.process(1));
        match self.dice.below(8) {
            0 => other,
            1 => Operator::Internal.of([same, other]),
            2 => Operator::Sliding.of([other, same]),
            3 => Operator::Internal.of([same, Operator::Stop.of([])]),
            4 => Operator::Sliding.of([same.clone(), same]),
            5 => self.unary().of([same]),
            _ if same.operands.len() == 2 => self.binary().of(same.operands),
            _ => self.binary().of([same, other]),
        }
    }

    fn constant(&mut self) -> Process {
        match self.dice.below(20) {
            0..3 => Operator::Stop.of([]),
            3..8 => Operator::Skip.of([]),
            8 => Operator::Div.of([]),
            9 => Operator::Run(self.events()).of([]),
            10 => Operator::Chaos(self.events()).of([]),
            _ => self.call(),
        }
    }

    fn call(&mut self) -> Process {
        Operator::Call(self.dice.below(self.definitions), self.value()).of([])
    }

    fn prefix(&mut self) -> Operator {
        match self.dice.below(10) {
            0 => Operator::Input,
            1 => Operator::Select,
            2 => Operator::Output(self.value()),
            _ => Operator::Prefix(self.event()),
        }
    }

    fn unary(&mut self) -> Operator {
        match self.dice.below(12) {
            0..3 => Operator::Hide(self.events()),
            3 => Operator::Project(self.events()),
            4..7 => {
                Operator::Rename((0..=self.dice.below(3)).map(|_| (self.event(), self.event())).collect())
            }
            7 => Operator::Guard(self.value()),
            8 => Operator::Loop,
            9 | 10 => {
                let mut levels = vec![0; 3];
                for event in FEW_EVENTS {
                    if let Some(level) = levels.get_mut(self.dice.below(4)) {
                        *level |= 1 << event;
                    }
                }
                Operator::Prioritise(levels)
            }
            _ => {
                let affected = self.events() | self.events();
                let pairs = members(affected).cartesian_product(members(affected).collect_vec());
                let order = pairs.filter(|(high, low)| high < low && self.dice.one_in(2)).collect_vec();
                let top = affected & self.events() & !set_of(order.iter().map(|pair| pair.1));
                Operator::PrioritiseOrder(affected, order, top)
            }
        }
    }

    fn binary(&mut self) -> Operator {
        match self.dice.below(20) {
            0 => Operator::If(self.value()),
            1 | 2 => Operator::Sliding,
            3 | 4 => Operator::Interrupt,
            5 => Operator::SynchronisingInterrupt(self.events()),
            6 | 7 => Operator::Exception(self.events()),
            _ => self.replicable(),
        }
    }

    fn replicable(&mut self) -> Operator {
        match self.dice.below(14) {
            0..3 => Operator::External,
            3..6 => Operator::Internal,
            6 | 7 => Operator::Sequence,
            8 => Operator::SynchronisingChoice(self.events()),
            9 => Operator::Interleave,
            10 | 11 => Operator::Parallel(self.events()),
            12 => Operator::Alphabetised((0..3).map(|_| self.events() | self.events()).collect()),
            _ => {
                let links = (0..=self.dice.below(2)).map(|_| (self.event(), self.event()));
                Operator::Linked(links.unique_by(|link| link.0).unique_by(|link| link.1).collect())
            }
        }
    }

    fn replicated(&mut self, mut operand: impl FnMut(&mut Self) -> Process) -> Process {
        let operator = self.replicable();
        let count = self.dice.pick(&[0, 1, 2, 2, 3, 3]).max(fewest_operands(&operator));
        let operands = match self.dice.one_in(2) {
            true => vec![operand(self); count],
            false => (0..count).map(|_| operand(self)).collect(),
        };
        operator.replicated().of(operands)
    }

    fn value(&mut self) -> Value {
        self.dice.pick(&[Value::Literal(0), Value::Literal(1), Value::N, Value::N, Value::Next])
    }

    fn event(&mut self) -> Event {
        FEW_EVENTS[self.dice.pick(&[0, 0, 0, 1, 1, 2, 3])]
    }

    fn events(&mut self) -> Events {
        set_of(FEW_EVENTS.into_iter().filter(|_| self.dice.below(5) < 2))
    }
}

fn fewest_operands(replicated: &Operator) -> usize {
    usize::from(matches!(replicated, Operator::Internal | Operator::Linked(_)))
}

/// What must still happen before a definition may recurse, if it is to stay finite and guarded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wait {
    Nothing,
    Step,
    /// A visible event, since a τ would leave a choice standing.
    Event,
    Forever,
}

/// Replaces by `SKIP` each recursive call that could be unguarded or could pile up operators.
fn finite(mut script: Script) -> Script {
    for index in 0..script.definitions.len() {
        let mut body = script.definitions[index].clone();
        guard(&mut body, Wait::Step, &|callee| reaches(&script, callee, index));
        script.definitions[index] = body;
    }
    script
}

fn reaches(script: &Script, from: usize, to: usize) -> bool {
    let (mut seen, mut open) = (vec![from], vec![&script.definitions[from]]);
    while let Some(process) = open.pop() {
        open.extend(&process.operands);
        if let Operator::Call(callee, _) = process.operator
            && !seen.contains(&callee)
        {
            seen.push(callee);
            open.push(&script.definitions[callee]);
        }
    }
    seen.contains(&to)
}

fn guard(process: &mut Process, wait: Wait, recurses: &impl Fn(usize) -> bool) {
    if matches!(process.operator, Operator::Call(callee, _) if wait != Wait::Nothing && recurses(callee)) {
        process.operator = Operator::Skip;
    }
    let operator = match &process.operator {
        Operator::Replicated(operator) => operator,
        operator => operator,
    };
    let count = process.operands.len();
    for (position, operand) in process.operands.iter_mut().enumerate() {
        let later = position > 0 && position == count - 1;
        let wait = match operator {
            _ if wait == Wait::Forever => wait,
            Operator::Guard(_) | Operator::If(_) | Operator::Either => wait,
            Operator::Prefix(_) | Operator::Output(_) | Operator::Input | Operator::Select => Wait::Nothing,
            Operator::Exception(_) if later => Wait::Nothing,
            Operator::Internal => {
                if wait == Wait::Step {
                    Wait::Nothing
                } else {
                    wait
                }
            }
            Operator::Sliding | Operator::Sequence if later => {
                if wait == Wait::Step {
                    Wait::Nothing
                } else {
                    wait
                }
            }
            Operator::External | Operator::Sliding => Wait::Event,
            Operator::Interrupt if later => Wait::Event,
            _ => Wait::Forever,
        };
        guard(operand, wait, recurses);
    }
}

impl Case for Script {
    fn simpler(&self) -> Vec<Self> {
        let used =
            [Side::Specification, Side::Implementation].into_iter().flat_map(|side| self.parts(side).0);
        let with = |index: usize, body| {
            let mut script = self.clone();
            script.definitions[index] = body;
            finite(script)
        };
        let bodies =
            |index: usize| simpler(&self.definitions[index]).into_iter().map(move |body| (index, body));
        let scripts = used.sorted().rev().dedup().flat_map(bodies).map(|(index, body)| with(index, body));
        scripts.filter(|script| script != self).collect()
    }
}

fn simpler(process: &Process) -> Vec<Process> {
    let Process { operator, operands } = process;
    let mut simpler = match operator {
        Operator::Stop => vec![],
        Operator::Skip => vec![Operator::Stop.of([])],
        _ => vec![Operator::Stop.of([]), Operator::Skip.of([])],
    };
    simpler.extend(operands.iter().cloned());
    if matches!(operator, Operator::Replicated(inner) if operands.len() > fewest_operands(inner)) {
        simpler.push(operator.clone().of(operands[..operands.len() - 1].to_vec()));
    }
    for (position, operand) in operands.iter().enumerate() {
        simpler.extend(self::simpler(operand).into_iter().map(|replacement| {
            let mut process = process.clone();
            process.operands[position] = replacement;
            process
        }));
    }
    simpler
}
