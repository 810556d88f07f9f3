//! Puts a compiler's helper methods back into their callers. One compiler reads a private field through
//! `access$000`, the next through `-$$Nest$fgetname`, and a third directly.

use crate::android::dex::{Body, Dispatch, Instruction, MethodId, Op, Program, Register};

/// Helpers are small. This bounds the growth of a body, and ends recursion.
const GROWTH_LIMIT: usize = 4;

/// Replaces each static call of a method that `is_helper` accepts with a jump to a copy of its code.
pub(super) fn inline<'p>(body: &mut Body<'p>, program: &'p Program, is_helper: impl Fn(MethodId) -> bool) {
    let limit = GROWTH_LIMIT * body.code.len() + 1000;
    let scratch = body.registers as Register;
    let mut at = 0;
    // Helpers that the body calls itself never overlap in time, so they share their registers.
    let own = body.code.len();
    while at < body.code.len().min(limit) {
        if let Op::Call(Dispatch::Static, call) = body.code[at].op
            && let Some(helper) = program.resolve(call).filter(|&method| is_helper(method))
            && let Some(helper) = program.body(helper).filter(|helper| helper.catches.len() == 1)
        {
            splice(body, at, helper, if at < own { scratch } else { body.registers as Register });
        }
        at += 1;
    }
}

fn splice<'p>(body: &mut Body<'p>, at: usize, helper: Body<'p>, base: Register) {
    let call = std::mem::replace(&mut body.code[at], Instruction::goto(0));
    body.code[at].targets[0] = body.code.len();
    body.registers = body.registers.max(base as usize + helper.registers);
    for (&parameter, &argument) in helper.parameters.iter().zip(&call.operands) {
        body.code.push(Instruction::new(Op::Move, Some(base + parameter), &[argument]));
    }
    let start = body.code.len();
    let mut exits = Vec::new();
    let length = helper.code.len();
    for mut instruction in helper.code {
        instruction.operands.iter_mut().chain(&mut instruction.result).for_each(|register| *register += base);
        instruction.targets.iter_mut().for_each(|target| *target += start);
        instruction.catches = call.catches;
        if instruction.op == Op::Return {
            let exit = Instruction::goto(start + length + exits.len());
            exits.extend([
                Instruction::new(Op::Move, call.result, &instruction.operands),
                Instruction::goto(at + 1),
            ]);
            instruction = exit;
        }
        body.code.push(instruction);
    }
    body.code.extend(exits);
}
