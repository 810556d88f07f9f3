//! What the transitions of a system enter: the marked expressions of the script, and the events of every component,
//! hidden and renamed ones included.

use rustc_hash::FxHashSet;

use super::operators::{Action, Then, active, firings};
use super::skeleton::{Kind, Leaf};
use super::wrappers::is_transparent;
use super::{Compiler, LeafId, Mode, System, descend};
use crate::eval::{Operator, Result, Term, TermId, Wrapper};
use crate::ids::{EventId, StateId};
use crate::syntax::ExprId;

/// What one process has entered so far.
#[derive(Default)]
pub(crate) struct Entered {
    pub(crate) expressions: FxHashSet<ExprId>,
    pub(crate) events: FxHashSet<EventId>,
    started: FxHashSet<TermId>,
    /// The processes that run as tables, whose states do not say what they were written as.
    tabulated: FxHashSet<TermId>,
}

/// A transition of a term, with the processes that it starts and the events that take part.
struct Taken {
    event: EventId,
    started: Vec<TermId>,
    events: Vec<EventId>,
}

impl Action for Taken {
    fn event(&self) -> EventId {
        self.event
    }
}

impl Entered {
    /// Notes that a process starts, and with it those of its operands that can move.
    pub(crate) fn start(&mut self, compiler: &mut Compiler, process: TermId) -> Result<()> {
        let mut pending = vec![process];
        while let Some(term) = pending.pop() {
            if !self.started.insert(term) {
                continue;
            }
            compiler.spend(1)?;
            compiler.settle(term)?;
            let evaluator = &compiler.evaluator;
            self.expressions.extend(evaluator.marked_expression(term));
            pending.extend(evaluator.started_with(term));
            match evaluator.evaluated_term(term) {
                Some(Term::Apply(operator, operands)) => {
                    pending.extend(&operands[..active(operator, operands.len())]);
                }
                Some(&Term::Wrap(wrapper, inner)) => {
                    pending.push(inner);
                    let is_followed = is_transparent(wrapper) || matches!(wrapper, Wrapper::Prioritise(_));
                    self.tabulated.extend((!is_followed).then_some(inner));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes that a rule of a system fires.
    pub(crate) fn fire(&mut self, system: &System, rule: usize) {
        let rule = &system.rules()[rule];
        self.events.extend(rule.changes.iter().map(|change| change.1).chain([rule.event]));
    }

    /// Notes that a leaf takes an event from one of its states.
    pub(crate) fn take(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        (leaf, state, event): (LeafId, StateId, EventId),
    ) -> Result<()> {
        let Leaf::Machine(machine) = system.skeleton.leaves[leaf.index()] else {
            let is_switch = |kind: &Kind| matches!(kind, Kind::Switch(_) | Kind::Offer(_));
            let nodes = &system.skeleton.nodes;
            let switch = nodes.iter().find(|node| node.first_leaf() == leaf && is_switch(&node.kind));
            let mode =
                system.leaf(compiler, leaf).afters(state, event).first().map(|step| step.target.index());
            let operand =
                switch.zip(mode).and_then(|(switch, mode)| switch.operands.get(mode.checked_sub(1)?));
            return operand.map_or(Ok(()), |operand| self.start(compiler, nodes[operand.index()].written));
        };
        self.events.insert(event);
        let mode = compiler.machines[machine.index()].mode();
        let Some(written) = compiler.written_state(machine, state).filter(|_| !mode.chased) else {
            self.tabulated.insert(compiler.machines[machine.index()].written());
            return Ok(());
        };
        let transitions = match self.transitions(compiler, written, mode, Some(event)) {
            // The state has a fault, which its check reports.
            Err(fault) if fault.cause().is_ok() => Vec::new(),
            transitions => transitions?,
        };
        for taken in transitions.into_iter().filter(|taken| taken.event == event) {
            self.events.extend(taken.events);
            taken.started.into_iter().try_for_each(|process| self.start(compiler, process))?;
        }
        Ok(())
    }

    /// The transitions of a term, ascending by event. Those on other events than `wanted` may be left out.
    fn transitions(
        &mut self,
        compiler: &mut Compiler,
        written: TermId,
        mode: Mode,
        wanted: Option<EventId>,
    ) -> Result<Vec<Taken>> {
        let term = compiler.canonical(written)?;
        let (operator, operands) = match compiler.evaluator.term(term).clone() {
            Term::Apply(operator, operands) => (operator, operands),
            Term::Wrap(wrapper, inner) if is_transparent(wrapper) => {
                return descend(|| self.transitions(compiler, inner, mode, wanted));
            }
            other => {
                self.tabulated.extend(matches!(other, Term::Wrap(..) | Term::State(..)).then_some(term));
                let row = match wanted {
                    Some(event) => compiler.step_on(term, mode, &[event], &mut Vec::new())?,
                    None => compiler.step(term, mode)?,
                };
                let taken = |&(event, target)| Taken { event, started: vec![target], events: vec![event] };
                return Ok(row
                    .iter()
                    .filter(|step| wanted.is_none_or(|it| it == step.0))
                    .map(taken)
                    .collect());
            }
        };
        let renames = matches!(operator, Operator::Rename(_) | Operator::Linked(_));
        let wanted = wanted.filter(|&event| event != EventId::TAU && !renames);
        let running = operands[..active(&operator, operands.len())].iter();
        let rows = running.map(|&operand| descend(|| self.transitions(compiler, operand, mode, wanted)));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
        let mut all = Vec::new();
        for firing in firings(&mut compiler.evaluator, &operator, &rows)? {
            // Any action of each operand can be the one, so one transition stands for all the combinations.
            let inner = || firing.takes.iter().flat_map(|take| take.1);
            let next = if let Then::Become(kept) = firing.then { Some(operands[kept]) } else { None };
            let started: Vec<_> = inner().flat_map(|it| &it.started).copied().chain(next).collect();
            let events = inner().flat_map(|it| &it.events).copied().chain([firing.event]).collect();
            compiler.spend(1 + started.len())?;
            all.push(Taken { event: firing.event, started, events });
        }
        all.sort_by_key(|taken| taken.event);
        Ok(all)
    }

    /// Counts all that was evaluated for the processes that run as tables. That is more than they enter, so nothing
    /// that they do enter is missed.
    pub(crate) fn finish(&mut self, compiler: &mut Compiler) -> Result<()> {
        let (mut pending, mut renamings): (Vec<_>, Vec<_>) =
            (self.tabulated.iter().copied().collect(), Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            compiler.spend(1)?;
            self.expressions.extend(compiler.evaluator.marked_expression(term));
            pending.extend(compiler.evaluator.started_with(term));
            match compiler.evaluator.evaluated_term(term).cloned() {
                Some(Term::Offer(row)) => {
                    self.events.extend(row.iter().map(|step| step.0));
                    pending.extend(row.iter().map(|step| step.1));
                }
                Some(Term::Input(listing)) => pending.push(compiler.settle(listing)?),
                Some(Term::Run(set) | Term::Chaos(set)) => {
                    self.events.extend(&*compiler.evaluator.members(set)?)
                }
                Some(Term::Apply(operator, operands)) => {
                    renamings.extend(if let Operator::Rename(relation) = operator {
                        Some(relation)
                    } else {
                        None
                    });
                    pending.extend(&*operands);
                }
                Some(Term::Wrap(_, inner)) => pending.push(inner),
                Some(Term::State(machine, _)) => pending.push(compiler.machines[machine.index()].written()),
                None => {}
            }
        }
        // An event may pass through the renamings in any order, and through one of them several times.
        let (renamings, mut fresh) =
            (FxHashSet::from_iter(renamings), Vec::from_iter(self.events.iter().copied()));
        while let Some(event) = fresh.pop() {
            compiler.spend(renamings.len())?;
            for &relation in renamings.iter().filter(|_| event > EventId::TICK) {
                // An event that never passes through this renaming may have no image under it.
                let images = compiler.evaluator.images(relation, event).unwrap_or_default();
                fresh.extend(images.iter().filter(|&&image| self.events.insert(image)));
            }
        }
        Ok(())
    }
}
