//! Gives parts of a composable's run contexts of their own: what lies behind a branch on a state, and what lies inside
//! a clickable layout. `Row`, `Column` and `Box` are inline, so their content is a stretch of their caller's code.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    super::{Atom, Context, Machine, Run, Start, Trace, Value, certainty::Jumps},
    Guard, Ui,
};
use crate::android::dex::{Comparison, Instruction, Op};

/// The start of a layout, with its modifiers, or the end of one.
#[derive(Clone, Copy)]
pub(in crate::android::flow) enum Node {
    Start(Value),
    End,
}

/// For each branch on a state, its successors with the guard of each.
#[derive(Default)]
pub(in crate::android::flow) struct Regions(BTreeMap<usize, Vec<(usize, Guard)>>);

enum Region {
    Behind(Guard),
    Inside(Value),
}

impl<'p> Machine<'p> {
    /// Collects what `run` does in a context of its own, which is told from others of its instruction by `number`.
    pub(super) fn part(&mut self, number: usize, run: impl FnOnce(&mut Self)) -> Context {
        let outer = std::mem::take(&mut self.trace);
        run(self);
        let trace = std::mem::replace(&mut self.trace, outer);
        let key = Start::Part(self.method(self.current), self.current, self.at, number);
        let run = Run { arguments: Default::default(), result: Value::EMPTY, trace, users: Vec::new() };
        Context(self.runs.insert_full(key, run).0)
    }

    /// Makes a part one of the current context, under a guard if `flag` is that of a state.
    pub(super) fn include_if(&mut self, flag: Option<Value>, part: Context) {
        if let Some((state, lens)) = flag.and_then(|flag| self.shown_state(flag)) {
            let constants = self.number(0);
            self.show_ui(Ui::When(Guard { state, lens, constants, is_among: false }, part));
        } else {
            self.trace.callees.push(part);
            if flag.is_none() {
                self.note_only_callee();
            }
        }
    }

    /// Notes the guards of the current instruction, if it branches on a state. `place` gives where a target is.
    pub(in crate::android::flow) fn note_guards(
        &mut self,
        regions: &mut Regions,
        instruction: &Instruction,
        registers: &[Value],
        place: impl Fn(usize) -> usize,
    ) {
        let operands = instruction.operands.iter().map(|&it| registers[it as usize]).collect_vec();
        let (states, others): (Vec<_>, Vec<_>) =
            operands.iter().partition(|&&it| self.shown_state(it).is_some());
        regions.0.remove(&self.at);
        let Some((state, lens)) = states.first().and_then(|&it| self.shown_state(it)) else { return };
        let guard = |constants, is_among| Guard { state, lens, constants, is_among };
        let guards = match instruction.op {
            Op::If(comparison @ (Comparison::Eq | Comparison::Ne)) if states.len() == 1 => {
                let constants = others.first().copied().unwrap_or_else(|| self.number(0));
                if self.values.peek(constants).len() != 1 {
                    return;
                }
                let jumps = comparison == Comparison::Eq;
                vec![
                    (place(instruction.targets[0]), guard(constants, jumps)),
                    (self.at + 1, guard(constants, !jumps)),
                ]
            }
            Op::Switch(ref keys) => {
                let cases = instruction.targets.iter().map(|&it| place(it)).zip(keys.iter().copied());
                let cases = cases.filter(|&(target, _)| target != self.at + 1).collect_vec();
                let all = self.values.of(cases.iter().map(|&(_, key)| Atom::Int(key)), false);
                let by_target = cases.into_iter().into_group_map().into_iter().sorted();
                let case = |(target, keys): (usize, Vec<i64>)| {
                    (target, guard(self.values.of(keys.into_iter().map(Atom::Int), false), true))
                };
                let mut guards = by_target.map(case).collect_vec();
                guards.push((self.at + 1, guard(all, false)));
                guards
            }
            _ => return,
        };
        regions.0.insert(self.at, guards);
    }

    /// Moves the traces of each region's instructions into a part, the innermost first.
    pub(in crate::android::flow) fn group(
        &mut self,
        guards: Regions,
        jumps: &Jumps,
        traces: &mut BTreeMap<usize, Trace>,
    ) {
        let mut regions: Vec<(usize, Region, FxHashSet<usize>)> = Vec::new();
        let all = if guards.0.is_empty() { FxHashSet::default() } else { jumps.reachable(None) };
        for (at, (target, guard)) in guards.0.into_iter().flat_map(|(at, all)| std::iter::repeat(at).zip(all))
        {
            self.steps += all.len() / 8;
            regions.push((at, Region::Behind(guard), &all - &jumps.reachable(Some((at, target)))));
        }
        let mut started = Vec::new();
        let nodes = traces.iter().filter_map(|(&at, trace)| Some((at, trace.node?)));
        let last = traces.keys().last().map_or(0, |at| at + 1);
        let unended = std::iter::repeat_n((last, Node::End), nodes.clone().count());
        for (at, node) in nodes.chain(unended) {
            match node {
                Node::Start(modifiers) => started.push((at, modifiers)),
                Node::End => {
                    let layout = started.pop().filter(|&(_, modifiers)| modifiers != Value::UNKNOWN);
                    regions.extend(
                        layout.map(|(start, it)| (start, Region::Inside(it), (start + 1..at).collect())),
                    );
                }
            }
        }
        regions.sort_by_key(|(.., members)| members.len());
        for (number, (at, region, members)) in regions.into_iter().enumerate() {
            let inside = traces.extract_if(.., |at, _| members.contains(at)).collect_vec();
            if inside.is_empty() && matches!(region, Region::Behind(_)) {
                continue;
            }
            (self.at, self.trace) = (at, traces.remove(&at).unwrap_or_default());
            let part =
                self.part(number, |machine| inside.into_iter().for_each(|(_, it)| machine.trace.append(it)));
            match region {
                Region::Behind(guard) => self.show_ui(Ui::When(guard, part)),
                Region::Inside(modifiers) => {
                    self.controls(modifiers, part);
                    self.include_if(None, part);
                }
            }
            traces.insert(at, std::mem::take(&mut self.trace));
        }
    }
}
