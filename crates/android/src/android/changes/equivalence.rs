//! Proves that two bodies do the same thing, by running them in lock step on symbolic values (after Necula,
//! "Translation validation for an optimizing compiler", 2000).
//!
//! Moves, constants, arithmetic and jumps are silent. Each side runs up to its next effect (a call, a write,
//! a read that can throw, a return), and the two effects must be equal, with equal operands and handlers. A
//! branch splits the state in two. Where paths meet, the states are generalised until they cover every
//! arrival, which makes them an inductive invariant. Any failure, or too much work, means "not proved".

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    state::{Cell, Frame, Lifetime, State},
    symbols::{Symbols, Token, token},
    terms::{Condition, Function, Node, Term, Terms},
};
use crate::android::dex::{Arithmetic, Body, Comparison, Flags, Instruction, Member, MethodId, Number, Op};

/// Steps allowed for each instruction of the two bodies.
const STEPS_PER_INSTRUCTION: usize = 400;
/// The reads that are remembered at once. Forgetting one can only lose a proof.
const CELL_LIMIT: usize = 64;

pub(super) struct Side<'a> {
    pub symbols: &'a Symbols<'a>,
    pub method: MethodId,
    pub body: &'a Body<'a>,
}

/// Why a side stopped running.
#[derive(Clone, PartialEq)]
enum Stop {
    Effect,
    /// The next jump depends on these conditions, of which at most one holds.
    Branch(Vec<Term>),
}

struct Prover<'a> {
    sides: [Side<'a>; 2],
    labels: [Vec<bool>; 2],
    terms: Terms,
    /// Stands for an operand that is absent.
    nothing: Term,
    steps_left: usize,
    running: Vec<State>,
    meetings: FxHashMap<[usize; 2], State>,
    /// The meetings whose state has widened since it last ran.
    waiting: BTreeSet<[usize; 2]>,
}

pub(super) fn equivalent(sides: [Side; 2], min_sdk: u32) -> bool {
    let mut terms = Terms::new(min_sdk);
    let nothing = terms.number(0);
    let is_static = sides[1].symbols.apk.program.flags(sides[1].method).has(Flags::STATIC);
    let argument = |index| if index == 0 && !is_static { terms.make(Node::This) } else { terms.fresh() };
    let arguments: Vec<_> = (0..sides[1].body.parameters.len()).map(argument).collect();
    let frames = sides.each_ref().map(|side| {
        let mut registers = vec![terms.make(Node::Constant(0)); side.body.registers];
        for (&register, &argument) in side.body.parameters.iter().zip(&arguments) {
            registers[register as usize] = argument;
        }
        Frame { at: 0, registers }
    });
    let mut prover = Prover {
        labels: sides.each_ref().map(|side| side.body.labels()),
        steps_left: STEPS_PER_INSTRUCTION * sides.iter().map(|side| side.body.code.len()).sum::<usize>(),
        sides,
        terms,
        nothing,
        running: vec![State { frames, cells: Vec::new(), facts: FxHashMap::default(), may_meet: false }],
        meetings: FxHashMap::default(),
        waiting: BTreeSet::new(),
    };
    prover.run().is_some()
}

impl<'a> Prover<'a> {
    fn run(&mut self) -> Option<()> {
        loop {
            let state = match self.running.pop() {
                Some(state) => state,
                None => match self.waiting.pop_first() {
                    Some(at) => self.meetings[&at].clone(),
                    None => return Some(()),
                },
            };
            self.step(state)?;
        }
    }

    fn step(&mut self, mut state: State) -> Option<()> {
        let stops = [self.advance(&mut state, 0)?, self.advance(&mut state, 1)?];
        if state.may_meet && stops[0] == stops[1] {
            self.meet(state);
            return Some(());
        }
        match stops {
            [Stop::Branch(conditions), _] | [_, Stop::Branch(conditions)] => self.split(state, &conditions),
            _ => self.effect(state),
        }
    }

    fn meet(&mut self, mut state: State) {
        let at = state.frames.each_ref().map(|frame| frame.at);
        state.facts.clear();
        state.may_meet = false;
        match self.meetings.get_mut(&at) {
            Some(earlier) => {
                if !earlier.cover(&state, &mut self.terms) {
                    return;
                }
            }
            None => drop(self.meetings.insert(at, state)),
        }
        self.waiting.insert(at);
    }

    fn split(&mut self, mut state: State, conditions: &[Term]) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(conditions.len())?;
        for &condition in conditions {
            let mut holding = state.clone();
            holding.facts.insert(condition, true);
            if let Node::Apply(Function::Equal, term, constant) = self.terms.node(condition)
                && matches!(self.terms.node(constant), Node::Literal(_))
            {
                holding.substitute(term, constant);
            }
            self.running.push(holding);
        }
        state.facts.extend(conditions.iter().map(|&condition| (condition, false)));
        self.running.push(state);
        Some(())
    }

    fn instruction(&self, state: &State, side: usize) -> &'a Instruction<'a> {
        &self.sides[side].body.code[state.frames[side].at]
    }

    fn operand(&self, state: &State, side: usize, index: usize) -> Term {
        let register = self.instruction(state, side).operands.get(index);
        register.map_or(self.nothing, |&register| state.frames[side].registers[register as usize])
    }

    /// Writes the result of a side's instruction, and moves it to `next`.
    fn finish(&self, state: &mut State, side: usize, value: Term, next: Option<usize>) {
        let result = self.instruction(state, side).result;
        let frame = &mut state.frames[side];
        if let Some(register) = result {
            frame.registers[register as usize] = value;
        }
        frame.at = next.unwrap_or(frame.at + 1);
        state.may_meet |= self.labels[side][frame.at];
    }

    /// Runs one side for as long as it is silent.
    fn advance(&mut self, state: &mut State, side: usize) -> Option<Stop> {
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            if matches!(self.instruction(state, side).op, Op::Goto | Op::If(_) | Op::Switch(_)) {
                match self.jump(state, side) {
                    Ok(target) => self.finish(state, side, self.nothing, target),
                    Err(undecided) => return Some(Stop::Branch(undecided)),
                }
            } else if let Some(value) = self.silent(state, side) {
                self.finish(state, side, value, None);
            } else {
                return Some(Stop::Effect);
            }
        }
    }

    /// Where a jump goes (none for the next instruction), or the conditions that would decide that.
    fn jump(&mut self, state: &State, side: usize) -> Result<Option<usize>, Vec<Term>> {
        let instruction = self.instruction(state, side);
        let [a, b] = [0, 1].map(|index| self.operand(state, side, index));
        let symbols = self.sides[side].symbols;
        let conditions = match &instruction.op {
            Op::If(comparison) => vec![self.terms.compare(*comparison, a, b)],
            Op::Switch(keys) => (keys.iter())
                .map(|&key| {
                    let key = self.terms.make(Node::Literal(symbols.literal(key)));
                    self.terms.compare(Comparison::Eq, a, key)
                })
                .collect(),
            _ => vec![Condition::Decided(true)],
        };
        let mut undecided = Vec::new();
        for (condition, &target) in conditions.into_iter().zip(&instruction.targets) {
            match condition {
                Condition::Decided(true) => return Ok(Some(target)),
                Condition::Decided(false) => {}
                Condition::Is(term, truth) => match state.facts.get(&term) {
                    Some(&known) if known == truth => return Ok(Some(target)),
                    Some(_) => {}
                    None => undecided.push(term),
                },
            }
        }
        undecided.sort();
        if undecided.is_empty() { Ok(None) } else { Err(undecided) }
    }

    /// The result of a side's instruction, if running it cannot be observed.
    fn silent(&mut self, state: &mut State, side: usize) -> Option<Term> {
        let op = &self.instruction(state, side).op;
        let symbols = self.sides[side].symbols;
        let [a, b] = [0, 1].map(|index| self.operand(state, side, index));
        let node = match *op {
            Op::Move => return Some(a),
            Op::Number(bits) => Node::Literal(symbols.literal(bits)),
            Op::String(..) | Op::Class(_) => Node::Constant(symbols.op(op)),
            Op::Sdk => Node::Sdk,
            Op::New(class) => Node::Unbuilt(symbols.class(class), 2 * state.frames[side].at + side),
            Op::Caught => return state.known(token("caught"), [self.nothing; 2]),
            Op::Convert(opcode) => return Some(self.terms.apply(Function::Convert(opcode), a, b)),
            Op::Binary(Arithmetic::Div | Arithmetic::Rem, Number::Int | Number::Long)
                if self.terms.as_number(b).is_none_or(|divisor| divisor == 0) =>
            {
                return None;
            }
            Op::Binary(arithmetic, number) => {
                return Some(self.terms.apply(Function::Binary(arithmetic, number), a, b));
            }
            Op::InstanceOf(class) => {
                Node::Apply(Function::InstanceOf, a, self.terms.make(Node::Constant(symbols.class(class))))
            }
            // For old devices, D8 puts these calls before floating-point arithmetic and drops their results.
            Op::Call(_, call)
                if &*call.name == "isNaN"
                    && &*call.class == "Ljava/lang/Double;"
                    && &*call.signature == "(D)Z" =>
            {
                Node::Apply(Function::IsNan, a, self.nothing)
            }
            Op::Cast(_) if a == self.nothing => return Some(a),
            _ => {
                let cell = self.cell(state, side)?;
                let known = state.known(cell.place, cell.subject);
                return known.or_else(|| self.cannot_throw(state, side).then(|| self.remember(state, cell)));
            }
        };
        Some(self.terms.make(node))
    }

    /// What a side's instruction reads, if that may be remembered.
    fn cell(&self, state: &State, side: usize) -> Option<Cell> {
        let op = &self.instruction(state, side).op;
        let symbols = self.sides[side].symbols;
        let (place, lifetime) = match *op {
            Op::Get(access) => (symbols.op(op), lifetime(symbols, access)?),
            Op::Element => (symbols.op(op), Lifetime::UntilWritten),
            Op::Length | Op::Cast(_) => (symbols.op(op), Lifetime::Fixed),
            _ => return None,
        };
        let subject = [0, 1].map(|index| self.operand(state, side, index));
        Some(Cell { place, subject, value: self.nothing, lifetime })
    }

    fn remember(&mut self, state: &mut State, cell: Cell) -> Term {
        let value = self.terms.fresh();
        if state.cells.len() >= CELL_LIMIT {
            state.cells.remove(0);
        }
        state.cells.push(Cell { value, ..cell });
        value
    }

    /// Whether an access is to a field of `this`, or to a static one whose class needs no initialising.
    fn cannot_throw(&self, state: &State, side: usize) -> bool {
        let instruction = self.instruction(state, side);
        let program = &self.sides[side].symbols.apk.program;
        match (&instruction.op, instruction.operands.len()) {
            (Op::Get(access), 0) | (Op::Put(access), 1) => {
                let own = &program.member(self.sides[side].method).class;
                program.field(access).is_none_or(|field| field.member.class == *own)
            }
            (Op::Get(_) | Op::Put(_), _) => self.terms.node(self.operand(state, side, 0)) == Node::This,
            (op, _) => *op == Op::Return,
        }
    }

    /// All that can be observed of a side's next instruction.
    fn observation(&self, state: &State, side: usize) -> (Token, Vec<Node>, Vec<Option<Token>>) {
        let instruction = self.instruction(state, side);
        let symbols = self.sides[side].symbols;
        let operand = |index| match self.terms.node(self.operand(state, side, index)) {
            Node::Unbuilt(class, _) => Node::Unbuilt(class, 0),
            node => node,
        };
        let caught =
            self.handlers(state, side).iter().map(|(caught, _)| caught.map(|class| symbols.class(class)));
        (
            symbols.op(&instruction.op),
            (0..instruction.operands.len()).map(operand).collect(),
            caught.collect(),
        )
    }

    fn handlers(&self, state: &State, side: usize) -> &'a [(Option<&'a str>, usize)] {
        let list = if self.cannot_throw(state, side) { 0 } else { self.instruction(state, side).catches };
        &self.sides[side].body.catches[list]
    }

    /// Runs the effect that both sides have reached, if it is the same.
    fn effect(&mut self, mut state: State) -> Option<()> {
        if self.observation(&state, 0) != self.observation(&state, 1) {
            return None;
        }
        let instruction = self.instruction(&state, 1);
        let symbols = self.sides[1].symbols;
        let stale = match instruction.op {
            Op::Put(access) => Some(symbols.op(&Op::Get(access))),
            Op::SetElement | Op::Fill(_) => Some(symbols.op(&Op::Element)),
            _ => None,
        };
        let writes_anything = match instruction.op {
            Op::Get(access) => lifetime(symbols, access).is_none(),
            Op::Call(..) | Op::Other(_) => true,
            _ => false,
        };
        state.cells.retain(|cell| {
            Some(cell.place) != stale && !(writes_anything && cell.lifetime == Lifetime::UntilWritten)
        });
        for (old, new) in self.handlers(&state, 0).iter().zip(self.handlers(&state, 1)) {
            self.catch(state.clone(), [old.1, new.1]);
        }
        if instruction.falls_through() {
            let value = self.outcome(&mut state);
            self.finish(&mut state, 0, value, None);
            self.finish(&mut state, 1, value, None);
            self.running.push(state);
        }
        Some(())
    }

    fn catch(&mut self, mut state: State, targets: [usize; 2]) {
        let place = token("caught");
        state.cells.retain(|cell| cell.place != place);
        let cell =
            Cell { place, subject: [self.nothing; 2], value: self.nothing, lifetime: Lifetime::UntilWritten };
        self.remember(&mut state, cell);
        [state.frames[0].at, state.frames[1].at] = targets;
        state.may_meet = true;
        self.running.push(state);
    }

    /// The result of an effect that did not throw.
    fn outcome(&mut self, state: &mut State) -> Term {
        let instruction = self.instruction(state, 1);
        let symbols = self.sides[1].symbols;
        let [a, b] = [0, 1].map(|index| self.operand(state, 1, index));
        if let Some(cell) = self.cell(state, 1) {
            return self.remember(state, cell);
        }
        let result = self.terms.fresh();
        match instruction.op {
            Op::Put(access) => {
                let (object, value) =
                    if instruction.operands.len() == 1 { (self.nothing, a) } else { (a, b) };
                let (place, subject) = (symbols.op(&Op::Get(access)), [object, self.nothing]);
                state.cells.extend(lifetime(symbols, access).map(|lifetime| Cell {
                    place,
                    subject,
                    value,
                    lifetime,
                }));
            }
            Op::Call(_, call) if returns_receiver(call) => return a,
            Op::Call(..) if matches!(self.terms.node(a), Node::Unbuilt(..)) => {
                state.substitute(self.operand(state, 0, 0), result);
                state.substitute(a, result);
                if let Condition::Is(is_null, _) = self.terms.compare(Comparison::Eq, result, self.nothing) {
                    state.facts.insert(is_null, false);
                }
            }
            _ => {}
        }
        result
    }
}

fn returns_receiver(call: &Member) -> bool {
    &*call.name == "append"
        && matches!(&*call.class, "Ljava/lang/StringBuilder;" | "Ljava/lang/StringBuffer;")
}

/// How long a read of this field stays good. A volatile field must be read every time.
fn lifetime(symbols: &Symbols, access: &Member) -> Option<Lifetime> {
    let is_final = match symbols.apk.program.field(access) {
        Some(field) if field.flags.has(Flags::VOLATILE) => return None,
        Some(field) => field.flags.has(Flags::FINAL),
        None => !access.name.contains(|letter: char| letter.is_lowercase()),
    };
    Some(if is_final { Lifetime::Fixed } else { Lifetime::UntilWritten })
}
