//! Runs one method body on abstract values, until the registers at each label stop growing.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{
    Atom, Effect, Machine, Role, Slot, Start, Value, Values,
    certainty::{EXIT, Jumps},
};
use crate::android::dex::{Instruction, MethodId, Op};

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
        let Some(routine) = self.code.routine(method) else { return Value::UNKNOWN };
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
        while let Some(start) = labels.pending.pop_first() {
            registers.clone_from(&labels.registers[&start]);
            for (at, instruction) in body.code.iter().enumerate().skip(start) {
                if at > start && routine.labels[at] {
                    labels.arrive(at, &registers, &mut self.values);
                    break;
                }
                (self.at, self.steps) = (at, self.steps + 1);
                for &(_, handler) in &body.catches[instruction.catches] {
                    labels.arrive(handler, &registers, &mut self.values);
                }
                if let (Op::Return, &[register]) = (&instruction.op, &instruction.operands[..]) {
                    result = self.values.join(result, registers[register as usize]);
                }
                let (targets, goes_on) = self.step(instruction, &mut registers);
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
            traces.insert(start, std::mem::take(&mut self.trace));
        }
        for (start, trace) in traces {
            self.trace.effects.extend(trace.effects);
            self.trace.acts.extend(trace.acts);
            if routine.is_normal[start] {
                self.trace.callees.extend(trace.callees);
            } else {
                self.trace.effects.extend(trace.callees.into_iter().map(Effect::Recover));
            }
        }
        if !self.trace.acts.is_empty() {
            let unavoidable = jumps.unavoidable();
            self.trace.acts.retain(|(at, _)| unavoidable.contains(at));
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
                    // A call alters a string builder in place, so every register that holds it gets the new value.
                    let is_builder = matches!(self.values.atoms(operands[0])[..], [Atom::Builder(..), ..]);
                    let aliases = registers.iter_mut().filter(|held| is_builder && **held == operands[0]);
                    aliases.for_each(|held| *held = receiver);
                    registers[instruction.operands[0] as usize] = receiver;
                }
                result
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
