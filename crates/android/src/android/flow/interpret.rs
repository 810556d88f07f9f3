//! Runs one method body on abstract values, until the registers at each label stop growing.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{
    Atom, Effect, Machine, Role, Slot, Start, Value, Values,
    certainty::{EXIT, Jumps},
    compose::Regions,
};
use crate::android::dex::{Instruction, MethodId, Op};

/// The loops of one run are unrolled for this many turns in all.
const TURN_LIMIT: usize = 40;

/// The registers on arrival at each label, and the labels to run from again.
#[derive(Default)]
struct Labels {
    registers: FxHashMap<usize, Vec<Value>>,
    pending: BTreeSet<usize>,
}

impl Labels {
    fn arrive(&mut self, label: usize, registers: &[Value], values: &mut Values) {
        let mut grew = false;
        let known = self.registers.entry(label).or_insert_with(|| {
            grew = true;
            registers.to_vec()
        });
        for (known, &value) in known.iter_mut().zip(registers) {
            let joined = values.join(*known, value);
            grew |= std::mem::replace(known, joined) != joined;
        }
        if grew {
            self.pending.insert(label);
        }
    }
}

impl<'p> Machine<'p> {
    pub(super) fn interpret(&mut self, method: MethodId, arguments: &[Value]) -> Value {
        let routine = self.code.routine(method).filter(|_| !self.code.is_renamed_library(method));
        let Some(routine) = routine else { return Value::UNKNOWN };
        let body = &routine.body;
        let mut registers = vec![Value::EMPTY; body.registers];
        for (&register, &argument) in body.parameters.iter().zip(arguments) {
            registers[register as usize] = argument;
        }
        let mut labels = Labels::default();
        labels.arrive(0, &registers, &mut self.values);
        let mut result = Value::EMPTY;
        // Only a block's last run counts, since that one has the widest values.
        let (mut traces, mut jumps) = (BTreeMap::new(), Jumps::default());
        let (mut regions, mut picks) = (Regions::default(), BTreeSet::new());
        // A loop that takes known elements from a list is unrolled. Each turn has a copy of the code, and a place
        // is the index of an instruction among all the copies.
        let length = body.code.len();
        while let Some(start) = labels.pending.pop_first() {
            registers.clone_from(&labels.registers[&start]);
            let copy = start - start % length;
            for (index, instruction) in body.code.iter().enumerate().skip(start - copy) {
                let at = copy + index;
                if at > start && routine.labels[index] {
                    labels.arrive(at, &registers, &mut self.values);
                    break;
                }
                (self.at, self.steps) = (at, self.steps + 1);
                for &(_, handler) in &body.catches[instruction.catches] {
                    labels.arrive(copy + handler, &registers, &mut self.values);
                }
                if let (Op::Return, &[register]) = (&instruction.op, &instruction.operands[..]) {
                    result = self.values.join(result, registers[register as usize]);
                }
                let (mut targets, goes_on) = self.step(instruction, &mut registers);
                if std::mem::take(&mut self.trace.picks) && routine.is_exact {
                    picks.insert(index);
                }
                let place = |target: usize| {
                    let turns = target <= index && picks.range(target..=index).next().is_some();
                    copy + target + if turns && copy < TURN_LIMIT * length { length } else { 0 }
                };
                targets.iter_mut().for_each(|target| *target = place(*target));
                if routine.composes {
                    if !instruction.targets.is_empty() {
                        self.note_guards(&mut regions, instruction, &registers, place);
                    }
                    if !self.trace.is_empty() {
                        traces.insert(at, std::mem::take(&mut self.trace));
                    }
                }
                jumps.note(
                    at,
                    if matches!(instruction.op, Op::Return) { &[EXIT] } else { &targets },
                    goes_on,
                );
                targets.into_iter().for_each(|target| labels.arrive(target, &registers, &mut self.values));
                if !goes_on {
                    break;
                }
            }
            if !routine.composes {
                traces.insert(start, std::mem::take(&mut self.trace));
            }
        }
        if traces.values().any(|trace| !trace.acts.is_empty()) {
            let unavoidable = jumps.unavoidable();
            traces.values_mut().for_each(|trace| trace.acts.retain(|(at, _)| unavoidable.contains(at)));
        }
        if routine.composes {
            self.group(regions, &jumps, &mut traces);
        }
        for (start, mut trace) in traces {
            if !routine.is_normal[start % length] {
                trace.effects.extend(trace.callees.drain(..).map(Effect::Recover));
            }
            self.trace.append(trace);
        }
        result
    }

    /// Runs an instruction. Gives where it may jump, and whether it may go on to the next.
    fn step(&mut self, instruction: &Instruction<'p>, registers: &mut [Value]) -> (Vec<usize>, bool) {
        let operands: super::Arguments =
            instruction.operands.iter().map(|&register| registers[register as usize]).collect();
        let value = match (&instruction.op, &operands[..]) {
            (Op::If(_) | Op::Switch(_), _) => return self.branch(instruction, &operands),
            (Op::Goto | Op::Return | Op::Throw, _) => return (instruction.targets.to_vec(), false),
            (&Op::Call(dispatch, member), _) => {
                let (result, receiver) = self.call(dispatch, member, &operands);
                if let Some(receiver) = receiver {
                    // A call alters a string builder or an iterator in place, and a constructor its object, so every
                    // register that holds it gets the new value.
                    let is_shared = match self.values.peek(operands[0]) {
                        [Atom::Builder(..) | Atom::Cursor(..), ..] => true,
                        atoms => matches!(atoms, [Atom::Object(_)]) && &*member.name == "<init>",
                    };
                    let aliases = registers.iter_mut().filter(|held| is_shared && **held == operands[0]);
                    aliases.for_each(|held| *held = receiver);
                    registers[instruction.operands[0] as usize] = receiver;
                }
                result
            }
            (op, operands) if self.code.compose.is_some() => {
                if let Op::String(text, _) = op {
                    self.inlined_navigation(text, registers);
                }
                self.fold(op, operands).unwrap_or_else(|| self.compute(op, operands))
            }
            (op, operands) => self.compute(op, operands),
        };
        if let Some(register) = instruction.result {
            registers[register as usize] = if value == Value::EMPTY { Value::UNKNOWN } else { value };
        }
        (Vec::new(), true)
    }

    fn compute(&mut self, op: &Op<'p>, operands: &[Value]) -> Value {
        match (op, operands) {
            (Op::Move, &[value]) => return value,
            (&Op::New(class), _) => return self.construct(class),
            (&(Op::NewArray(class) | Op::ArrayOf(class)), _) => {
                let array = self.allocate(class);
                let array = self.reference(array);
                let length = match op {
                    Op::ArrayOf(_) => self.values.one(Atom::Int(operands.len() as i64)),
                    _ => operands[0],
                };
                self.write_all(array, Slot::Length, length);
                for (&element, index) in operands.iter().zip(0..).filter(|_| matches!(op, Op::ArrayOf(_))) {
                    self.write_all(array, Slot::Content, element);
                    self.write_element(array, index, element);
                }
                return array;
            }
            (Op::Fill(data), &[array]) => {
                let ids = data.iter().filter(|&&number| number >> 24 == 0x7f).map(|&id| Atom::Int(id));
                let ids = self.values.of(ids, true);
                self.write_all(array, Slot::Content, ids);
            }
            (Op::Element, &[array, _]) => return self.element(array),
            (Op::SetElement, &[array, index, value]) => {
                if let [Atom::Int(index)] = *self.values.peek(index) {
                    self.write_element(array, index, value);
                }
                let is_datum = |atom: &Atom| matches!(atom, Atom::Int(number) if number >> 24 != 0x7f);
                if !self.values.peek(value).iter().all(is_datum) {
                    self.write_all(array, Slot::Content, value);
                }
            }
            (&Op::Get(access), holder) => return self.get_field(access, holder.first().copied()),
            (&Op::Put(access), &[value]) => self.put_field(access, None, value),
            (&Op::Put(access), &[holder, value]) => self.put_field(access, Some(holder), value),
            _ => return self.constant(op),
        }
        Value::UNKNOWN
    }

    pub(super) fn constant(&mut self, op: &Op<'p>) -> Value {
        let atom = match (op, self.api_level) {
            (&Op::Number(bits), _) => Atom::Int(bits),
            (&Op::String(text, _), _) => Atom::Text(self.values.symbol(text)),
            (&Op::Class(class), _) => Atom::Class(class),
            (Op::Sdk, Some(level)) => Atom::Int(level.into()),
            _ => return Value::UNKNOWN,
        };
        self.values.one(atom)
    }

    pub(super) fn element(&mut self, collection: Value) -> Value {
        let content = self.read_all(collection, Slot::Content);
        self.values.opened(content)
    }

    pub(super) fn construct(&mut self, class: &'p str) -> Value {
        if matches!(class, "Ljava/lang/StringBuilder;" | "Ljava/lang/StringBuffer;") {
            let empty = self.values.symbol("");
            return self.values.one(Atom::Builder(self.at as u32, empty, true));
        }
        self.initialise(class);
        let object = match self.code.role(class) {
            Role::Fragment | Role::DialogFragment => self.instance(class),
            _ => self.allocate(class),
        };
        self.reference(object)
    }

    /// Runs the static initialisers of a class.
    pub(super) fn initialise(&mut self, class: &'p str) {
        for initialiser in self.code.initialisers(class) {
            self.invoke(Start::Call(initialiser, super::Arguments::new()));
        }
    }
}
