//! The Compose compiler writes positions in the source into the code itself, as group keys and trace strings.
//! Like other debug information they move with every added line, and mean nothing.

use rustc_hash::FxHashMap;

use crate::android::dex::{Body, Dispatch, Member, Op};

/// The calls whose first number is a key, and whose string is a position.
#[rustfmt::skip]
const POSITIONED: &[&str] = &[
    "sourceInformation", "sourceInformationMarkerStart", "traceEventStart", "startRestartGroup", "startReplaceGroup",
    "startReplaceableGroup", "startMovableGroup", "startReusableGroup", "composableLambda", "composableLambdaInstance",
    "rememberComposableLambda",
];

/// A key is a hash. A smaller number may share its register with one that means something.
const SMALLEST_KEY: u64 = 1 << 16;

fn takes_positions(call: &Member) -> bool {
    call.class.starts_with("Landroidx/compose/runtime/") && POSITIONED.contains(&&*call.name)
}

/// Gives every position the same value.
pub(super) fn erase_positions(body: &mut Body) {
    if !body.calls().any(|(_, call)| takes_positions(call)) {
        return;
    }
    // For each register, the instruction of the current block that made its value.
    let mut makers = FxHashMap::default();
    let mut positions = Vec::new();
    for (at, (instruction, is_label)) in body.code.iter().zip(body.labels()).enumerate() {
        if is_label {
            makers.clear();
        }
        if let Op::Call(dispatch, call) = instruction.op
            && takes_positions(call)
        {
            let arguments = &instruction.operands[usize::from(dispatch != Dispatch::Static)..];
            let first =
                |kind| makers.get(&arguments[call.parameters().position(|own| own == kind)?]).copied();
            positions.extend(["I", "Ljava/lang/String;"].into_iter().filter_map(first));
        }
        let moved = instruction.operands.first().filter(|_| instruction.op == Op::Move);
        let maker = moved.and_then(|register| makers.get(register)).copied().unwrap_or(at);
        makers.extend(instruction.result.map(|register| (register, maker)));
    }
    for at in positions {
        match &mut body.code[at].op {
            Op::Number(key) if key.unsigned_abs() >= SMALLEST_KEY => *key = 0,
            text @ Op::String(..) => *text = Op::String("", &[]),
            _ => {}
        }
    }
}
