//! Writes the processes of the reference semantics as CSPm.

use std::fmt;

use itertools::Itertools;

use crate::reference::claim::Claim;
use crate::reference::graph::{Event, Events, Graph, TAU, TICK, members};
use crate::reference::process::{E0, Operator, Process, Script, Side, Value};

pub const TRANSPARENT: [&str; 9] = [
    "sbisim",
    "dbisim",
    "wbisim",
    "tau_loop_factor",
    "diamond",
    "normal",
    "explicate",
    "lazyenumerate",
    "lazynorm",
];

/// The declarations that every generated script starts with.
pub fn header() -> String {
    format!(
        "channel a, b\nchannel c : {{0, 1}}\nchannel e : {{0..57}}\ntransparent {}\n\
         external prioritise, prioritisepo, loop, chase, deter, trace_watchdog, failure_watchdog{}",
        TRANSPARENT.join(", "),
        crate::padding::DEFINITIONS
    )
}

pub fn name(event: Event) -> String {
    match ["τ", "✓", "a", "b", "c.0", "c.1"].get(event as usize) {
        Some(&name) => name.into(),
        None => format!("e.{}", event - E0),
    }
}

pub fn set(events: Events) -> String {
    format!("{{{}}}", members(events).map(name).join(", "))
}

fn pairs(pairs: &[(Event, Event)], arrow: &str) -> String {
    pairs.iter().map(|&(left, right)| format!("{} {arrow} {}", name(left), name(right))).join(", ")
}

fn value(value: Value) -> String {
    match value {
        Value::Literal(value) => value.to_string(),
        Value::N => "n".into(),
        Value::Next => "(n + 1) % 3".into(),
    }
}

/// The item at position `i`.
fn indexed(items: Vec<String>) -> String {
    match &items[..] {
        [] => "STOP".into(),
        [first, ..] if items.iter().all_equal() => first.clone(),
        [early @ .., last] => {
            let tests = early.iter().enumerate().map(|(at, item)| format!("if i == {at} then {item} else "));
            format!("({}{last})", tests.format(""))
        }
    }
}

pub fn call(side: Side, index: usize, argument: &str) -> String {
    format!("{}{index}({argument})", ["S", "P"][side as usize])
}

pub fn root(script: &Script, side: Side) -> String {
    process(&script.root(), side)
}

/// The text of a process, which can stand as an operand of anything.
fn process(whole: &Process, side: Side) -> String {
    let operands = whole.operands.iter().map(|operand| process(operand, side)).collect_vec();
    let p = operands.first().cloned().unwrap_or_default();
    match &whole.operator {
        Operator::Stop => "STOP".into(),
        Operator::Skip => "SKIP".into(),
        Operator::Div => "DIV".into(),
        Operator::Run(events) => format!("RUN({})", set(*events)),
        Operator::Chaos(events) => format!("CHAOS({})", set(*events)),
        Operator::Call(index, argument) => call(side, *index, &value(*argument)),
        Operator::Prefix(event) => format!("({} -> {p})", name(*event)),
        Operator::Output(sent) => format!("(c!({} % 2) -> {p})", value(*sent)),
        Operator::Input => format!("(c?n -> {p})"),
        Operator::Select => format!("(c$n -> {p})"),
        Operator::Guard(tested) => format!("({} != 0 & {p})", value(*tested)),
        Operator::Hide(events) => format!("({p} \\ {})", set(*events)),
        Operator::Project(events) => format!("({p} |\\ {})", set(*events)),
        Operator::Rename(renaming) => format!("{p}[[{}]]", pairs(renaming, "<-")),
        Operator::Loop => format!("loop({p})"),
        Operator::Prioritise(levels) => {
            format!("prioritise({p}, <{}>)", levels.iter().map(|&level| set(level)).join(", "))
        }
        Operator::PrioritiseOrder(affected, order, top) => {
            let order =
                order.iter().map(|&(high, low)| format!("({}, {})", name(high), name(low))).join(", ");
            format!("prioritisepo({p}, {}, {{{order}}}, {})", set(*affected), set(*top))
        }
        Operator::Transparent(function) | Operator::Unspecified(function) => format!("{function}({p})"),
        Operator::If(tested) => format!("(if {} == 0 then {p} else {})", value(*tested), operands[1]),
        Operator::Either => operands[side as usize].clone(),
        Operator::Replicated(operator) => replicated(operator, operands),
        operator => format!("({p} {} {})", symbol(operator), operands[1]),
    }
}

fn replicated(operator: &Operator, operands: Vec<String>) -> String {
    let count = operands.len();
    let range = match operator {
        Operator::Sequence | Operator::Linked(_) => format!("< 0..{count} - 1 >"),
        _ => format!("{{0..{count} - 1}}"),
    };
    let body = format!("(let n = i % 3 within {})", indexed(operands));
    match operator {
        Operator::Alphabetised(_) if count == 0 => format!("(|| i : {range} @ [{{}}] {body})"),
        Operator::Alphabetised(alphabets) => {
            let alphabet = indexed(alphabets[..count].iter().map(|&alphabet| set(alphabet)).collect());
            format!("(|| i : {range} @ [{alphabet}] {body})")
        }
        _ => format!("({} i : {range} @ {body})", symbol(operator)),
    }
}

fn symbol(operator: &Operator) -> String {
    match operator {
        Operator::External => "[]".into(),
        Operator::Internal => "|~|".into(),
        Operator::Sliding => "[>".into(),
        Operator::Sequence => ";".into(),
        Operator::Interrupt => "/\\".into(),
        Operator::SynchronisingChoice(events) => format!("[+ {} +]", set(*events)),
        Operator::SynchronisingInterrupt(events) => format!("/+ {} +\\", set(*events)),
        Operator::Exception(events) => format!("[| {} |>", set(*events)),
        Operator::Interleave => "|||".into(),
        Operator::Parallel(events) => format!("[| {} |]", set(*events)),
        Operator::Alphabetised(alphabets) => format!("[{} || {}]", set(alphabets[0]), set(alphabets[1])),
        Operator::Linked(links) => format!("[{}]", pairs(links, "<->")),
        _ => unreachable!("{operator:?} is not infix"),
    }
}

/// The definitions that one side uses, a line each.
pub fn definitions(script: &Script, side: Side) -> String {
    let line =
        |index| format!("{} = {}\n", call(side, index, "n"), process(&script.definitions[index], side));
    script.parts(side).0.into_iter().map(line).collect()
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", definitions(self, Side::Specification), definitions(self, Side::Implementation))
    }
}

/// A graph as the process `Table(0)`, which uses only prefixes and choices.
pub fn table(graph: &Graph) -> String {
    let row = |(state, row): (usize, &Vec<(Event, usize)>)| {
        let visible = row.iter().filter(|step| step.0 != TAU).map(|&(event, target)| match event {
            TICK => "SKIP".into(),
            _ => format!("{} -> Table({target})", name(event)),
        });
        let offer = visible.chain(["STOP".into()]).join(" [] ");
        match graph.targets(state, TAU).join(", ") {
            taus if taus.is_empty() => format!("Table({state}) = {offer}\n"),
            taus => format!("Table({state}) = ({offer}) [> (|~| next : {{{taus}}} @ Table(next))\n"),
        }
    };
    graph.rows.iter().enumerate().map(row).collect()
}

pub fn assertion(claim: &Claim, specification: &str, process: &str) -> String {
    match claim {
        Claim::Refines(model) => format!("assert {specification} [{}= {process}", model.tag()),
        Claim::DeadlockFree(model) => format!("assert {process} :[deadlock free [{}]]", model.tag()),
        Claim::DivergenceFree => format!("assert {process} :[divergence free]"),
        Claim::Deterministic(model) => format!("assert {process} :[deterministic [{}]]", model.tag()),
        Claim::HasTrace(model, trace) => {
            let trace = trace.iter().map(|&event| name(event)).join(", ");
            format!("assert {process} :[has trace [{}]]: <{trace}>", model.tag())
        }
    }
}
