//! Gives array literals one form. A compiler may make an array and store into it, fill it from a table, or
//! compute the elements first and make it last. The last is the form that is kept.

use rustc_hash::FxHashMap;

use crate::android::dex::{Body, Instruction, Op, Register};

/// Longer literals stay as they are.
const LENGTH_LIMIT: i64 = 64;

/// Rewrites the literals that are made within one block. Says whether there were any.
pub(super) fn gather(body: &mut Body) -> bool {
    let labels = body.labels();
    let mut writes: FxHashMap<Register, Option<i64>> =
        body.parameters.iter().map(|&register| (register, None)).collect();
    for instruction in &body.code {
        if let Some(register) = instruction.result {
            writes.entry(register).and_modify(|only| *only = None).or_insert(number(instruction));
        }
    }
    let fixed: Constants =
        writes.into_iter().filter_map(|(register, only)| Some((register, only?))).collect();
    let mut local = Constants::default();
    let mut found = false;
    for (at, &is_label) in labels.iter().enumerate() {
        if is_label {
            local.clear();
        }
        let stores = stores(body, &labels, at, &fixed, &local);
        track(&mut local, &body.code[at]);
        if let Some(stores) = stores {
            rewrite(body, at, &stores);
            found = true;
        }
    }
    found
}

type Constants = FxHashMap<Register, i64>;

fn number(instruction: &Instruction) -> Option<i64> {
    if let Op::Number(bits) = instruction.op { Some(bits) } else { None }
}

fn track(constants: &mut Constants, instruction: &Instruction) {
    match (instruction.result, number(instruction)) {
        (Some(register), Some(bits)) => drop(constants.insert(register, bits)),
        (Some(register), None) => drop(constants.remove(&register)),
        _ => {}
    }
}

/// The instructions that set each element in turn of an array made at `at`, if nothing else can see it until then.
fn stores(
    body: &Body,
    labels: &[bool],
    at: usize,
    fixed: &Constants,
    local: &Constants,
) -> Option<Vec<usize>> {
    let made = &body.code[at];
    let (Op::NewArray(_), Some(array)) = (&made.op, made.result) else { return None };
    let mut local = local.clone();
    let value = |local: &Constants, register| local.get(&register).or(fixed.get(&register)).copied();
    let length =
        value(&local, made.operands[0]).filter(|length| (1..=LENGTH_LIMIT).contains(length))? as usize;
    local.remove(&array);
    let mut stores = Vec::new();
    for (later, instruction) in body.code.iter().enumerate().take(labels.len()).skip(at + 1) {
        let goes_on = instruction.targets.is_empty() && instruction.falls_through();
        if labels[later]
            || !goes_on
            || instruction.catches != made.catches
            || instruction.result == Some(array)
        {
            return None;
        }
        match (&instruction.op, &instruction.operands[..]) {
            (Op::Fill(data), &[filled]) if filled == array && stores.is_empty() => {
                return (data.len() == length).then(|| vec![later]);
            }
            (Op::SetElement, &[target, index, element]) if target == array && element != array => {
                (value(&local, index)? == stores.len() as i64).then(|| stores.push(later))?;
                if stores.len() == length {
                    return Some(stores);
                }
            }
            (_, operands) if operands.contains(&array) => return None,
            _ => track(&mut local, instruction),
        }
    }
    None
}

/// Keeps the elements in new registers, and makes the array in place of the last store.
fn rewrite(body: &mut Body, at: usize, stores: &[usize]) {
    // An exception handler may read the array's register before the last store. A placeholder goes there, so that
    // the proof does not take the register's earlier value for the array.
    let unfinished = Instruction::new(Op::Class("an unfinished array"), body.code[at].result, &[]);
    let made = std::mem::replace(&mut body.code[at], unfinished);
    let (Op::NewArray(class), Some(&last)) = (made.op, stores.last()) else { return };
    let (first, tail) = (body.registers as Register, body.code.len());
    for &store in stores {
        let mut next = || {
            body.registers += 1;
            Some(body.registers as Register - 1)
        };
        let kept: Vec<_> = match &body.code[store].op {
            Op::Fill(data) => {
                data.iter().map(|&bits| Instruction::new(Op::Number(bits), next(), &[])).collect()
            }
            _ => vec![Instruction::new(Op::Move, next(), &body.code[store].operands[2..])],
        };
        match store == last {
            true => body.code.extend(kept),
            false => body.code[store] = kept[0].clone(),
        }
    }
    let elements: Vec<_> = (first..body.registers as Register).collect();
    let literal =
        Instruction { catches: made.catches, ..Instruction::new(Op::ArrayOf(class), made.result, &elements) };
    body.code.extend([literal, Instruction::goto(last + 1)]);
    body.code[last] = Instruction::goto(tail);
}
