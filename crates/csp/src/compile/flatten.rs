//! Flattens a skeleton into rules, from the events that its leaves have.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::operators::{Action, Firing, Then, active, firings};
use super::scopes::{Marks, Scopes};
use super::skeleton::{Kind, Node, Skeleton};
use super::{Compiler, NodeId, Part, Priority, Rule};
use crate::eval::{Operator, Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition};
use crate::monitor::Meter;
use crate::tuning::{MANY_RULES, MAX_RULE_GROWTH};

/// An event of the leaf that holds the mode of a switch. In mode 0 the operator stands, and in mode `1 + i` it has
/// become operand `i`.
#[derive(Clone, Copy)]
enum Control {
    /// Needs mode 0.
    Standing,
    /// Goes from mode 0 to the operand's.
    Enter(usize),
    /// Needs the operand's mode.
    Inside(usize),
    /// `Standing` or `Inside`, and `Enter` or `Inside`: without these each switch would double the rules.
    StandingOrInside(usize),
    EnterOrInside(usize),
}

impl Control {
    fn event(self) -> EventId {
        EventId::new(match self {
            Self::Standing => 2,
            Self::Enter(operand) => 3 + 4 * operand,
            Self::Inside(operand) => 4 + 4 * operand,
            Self::StandingOrInside(operand) => 5 + 4 * operand,
            Self::EnterOrInside(operand) => 6 + 4 * operand,
        })
    }
}

/// The leaf that holds the mode of a switch.
pub(super) fn control_leaf(operands: usize) -> Lts {
    use Control::*;
    let to = |control: Control, mode| Transition { event: control.event(), target: StateId::new(mode) };
    let leaving = (0..operands)
        .flat_map(|i| [to(Enter(i), 1 + i), to(EnterOrInside(i), 1 + i), to(StandingOrInside(i), 0)]);
    let inside =
        |i| [Inside(i), StandingOrInside(i), EnterOrInside(i)].map(|control| to(control, 1 + i)).to_vec();
    Lts::from_rows([leaving.chain([to(Standing, 0)]).collect()].into_iter().chain((0..operands).map(inside)))
}

/// A rule of one node, with its place in each priority that it has passed.
#[derive(Clone, Default)]
pub(super) struct NodeRule {
    pub(super) rule: Rule,
    pub(super) marks: Marks,
}

impl Action for NodeRule {
    fn event(&self) -> EventId {
        self.rule.event
    }
}

/// The outcome of flattening.
pub(super) enum Flat {
    Rules(Vec<Rule>, Option<Priority>),
    /// An operator would have too many rules unless these operands were single leaves.
    Explosion(Vec<TermId>),
}

/// Flattens a skeleton, given the events of each leaf, ascending. `visit` sees the rules of every node.
pub(super) fn flatten(
    compiler: &mut Compiler,
    skeleton: &Skeleton,
    alphabets: &[Vec<EventId>],
    may_refuse: bool,
    mut visit: impl FnMut(NodeId, &[NodeRule]),
) -> Result<Flat> {
    let mut done: Vec<Vec<NodeRule>> = vec![Vec::new(); skeleton.nodes.len()];
    let mut scopes = Scopes::default();
    for (index, node) in skeleton.nodes.iter().enumerate().rev() {
        let mut operands: Vec<_> =
            node.operands.iter().map(|id| std::mem::take(&mut done[id.index()])).collect();
        let slices: Vec<&[NodeRule]> = operands.iter().map(Vec::as_slice).collect();
        let mut flat = Flattening {
            skeleton,
            id: NodeId::new(index),
            node,
            alphabets,
            drafts: Vec::new(),
            meter: compiler.meter.fork(),
        };
        match &node.kind {
            Kind::Leaf => flat.leaf(),
            Kind::Static(operator) => {
                let firings = firings(&mut compiler.evaluator, operator, &slices)?;
                if may_refuse
                    && let Some(culprits) = flat.explosion(&firings, &slices)
                    && !skeleton.is_chased(flat.id)
                {
                    return Ok(Flat::Explosion(culprits));
                }
                firings.iter().try_for_each(|firing| flat.fire(firing, None, &[]))?;
            }
            Kind::Switch(operator) => flat.switch(compiler, operator, &slices)?,
            Kind::Offer(events) => flat.offer(events, &slices)?,
            &Kind::Prioritise(order, outermost) => {
                flat.drafts = scopes.prioritise(compiler, order, outermost, operands.swap_remove(0))?;
            }
            Kind::Chase(_) => flat.drafts = scopes.chase(compiler, skeleton, operands.swap_remove(0)),
        }
        if !flat.drafts.is_sorted_by_key(NodeRule::event) {
            flat.drafts.sort_by_cached_key(NodeRule::event);
        }
        compiler.spend(flat.drafts.len())?;
        visit(flat.id, &flat.drafts);
        done[index] = flat.drafts;
    }
    let (rules, priority) = scopes.finish(compiler, done.swap_remove(0))?;
    Ok(Flat::Rules(rules, priority))
}

/// The rules of one node, as they are made.
struct Flattening<'a> {
    skeleton: &'a Skeleton,
    id: NodeId,
    node: &'a Node,
    alphabets: &'a [Vec<EventId>],
    drafts: Vec<NodeRule>,
    /// Stops a node that has very many rules. The compiler counts them once they are made.
    meter: Meter,
}

impl Flattening<'_> {
    fn operand(&self, index: usize) -> &Node {
        &self.skeleton.nodes[self.node.operands[index].index()]
    }

    fn leaf(&mut self) {
        let leaf = self.node.first_leaf();
        let alone = |&event| Rule { event, parts: smallvec![Part { leaf, event }], ..Rule::default() };
        self.drafts.extend(
            self.alphabets[leaf.index()].iter().map(alone).map(|rule| NodeRule { rule, marks: Marks::new() }),
        );
    }

    /// The operands to blame, if the firings make too many rules.
    fn explosion(&self, firings: &[Firing<NodeRule>], operands: &[&[NodeRule]]) -> Option<Vec<TermId>> {
        let size = |firing: &Firing<NodeRule>| {
            firing.takes.iter().fold(1usize, |all, take| all.saturating_mul(take.1.len()))
        };
        let given: usize = operands.iter().map(|rules| rules.len()).sum();
        let joint = || firings.iter().filter(|firing| firing.takes.len() > 1);
        if joint().map(size).fold(0, usize::saturating_add) <= MANY_RULES.max(given * MAX_RULE_GROWTH) {
            return None;
        }
        let worst = joint().max_by_key(|firing| size(firing))?;
        let mut several: Vec<_> =
            worst.takes.iter().filter(|take| take.1.len() > 1).map(|take| take.0).collect();
        // One operand may keep its structure, and the largest has the most to gain from that.
        several.sort_by_key(|&operand| self.operand(operand).leaves.len());
        several.pop();
        (!several.is_empty())
            .then(|| several.into_iter().map(|operand| self.operand(operand).written).collect())
    }

    /// Adds a rule for each way in which the operands can take part in a firing.
    fn fire(
        &mut self,
        firing: &Firing<NodeRule>,
        control: Option<Control>,
        clears: &[Range<u32>],
    ) -> Result<()> {
        let gate = control.map(|control| Part { leaf: self.node.first_leaf(), event: control.event() });
        if gate.is_some_and(|gate| self.alphabets[gate.leaf.index()].binary_search(&gate.event).is_err()) {
            return Ok(());
        }
        let restarted =
            if let Some(Control::Enter(operand)) = control { self.operand(operand).restarts } else { None };
        let restarted = restarted.map(|switch| self.skeleton.nodes[switch.index()].leaves.clone());
        let clears = restarted.as_ref().map_or(clears, std::slice::from_ref);
        firing.each_choice(|picked| {
            let mut rule = Rule { event: firing.event, clears: clears.to_vec(), ..Rule::default() };
            rule.parts.extend(gate);
            for (_, NodeRule { rule: inner, .. }) in picked {
                rule.parts.extend_from_slice(&inner.parts);
                rule.clears.extend_from_slice(&inner.clears);
                rule.changes.extend_from_slice(&inner.changes);
            }
            if picked.first().is_none_or(|(_, first)| first.event() != firing.event) {
                rule.changes.push((self.id, firing.event));
            }
            self.meter.charge(8 + rule.parts.len() + rule.changes.len())?;
            let marks = picked.iter().flat_map(|(_, inner)| &inner.marks).copied().collect();
            self.drafts.push(NodeRule { rule, marks });
            Ok(())
        })
    }

    fn switch(
        &mut self,
        compiler: &mut Compiler,
        operator: &Operator,
        operands: &[&[NodeRule]],
    ) -> Result<()> {
        let active = active(operator, operands.len());
        let (mut merged, mut entered) = (FxHashSet::default(), vec![false; operands.len()]);
        for firing in firings(&mut compiler.evaluator, operator, &operands[..active])? {
            let unchanged = match firing.takes[..] {
                [(operand, same)] if same[0].event() == firing.event => Some(operand),
                _ => None,
            };
            let (control, merges) = match firing.then {
                Then::Stay => (unchanged.map_or(Control::Standing, Control::StandingOrInside), unchanged),
                Then::Become(kept) if unchanged == Some(kept) => (Control::EnterOrInside(kept), unchanged),
                Then::Become(kept) => (Control::Enter(kept), None),
            };
            merged.extend(merges.map(|operand| (operand, firing.event)));
            let mut clears = Vec::new();
            if let Then::Become(kept) = firing.then {
                entered[kept] = true;
                clears.extend(
                    (0..active).filter(|&left| left != kept).map(|left| self.operand(left).leaves.clone()),
                );
            }
            self.fire(&firing, Some(control), &clears)?;
        }
        for (operand, rules) in operands.iter().enumerate() {
            // An explanation flattens a switch that has already been entered, and no firing then leads there.
            let standing =
                self.alphabets[self.node.first_leaf().index()].contains(&Control::Standing.event());
            if entered[operand] || !standing {
                self.inside(operand, rules, |event| !merged.contains(&(operand, event)))?;
            }
        }
        Ok(())
    }

    fn offer(&mut self, events: &[(EventId, usize)], operands: &[&[NodeRule]]) -> Result<()> {
        for &(event, operand) in events {
            let firing = Firing { event, takes: smallvec![], then: Then::Become(operand) };
            self.fire(&firing, Some(Control::Enter(operand)), &[])?;
        }
        for (operand, rules) in operands.iter().enumerate() {
            self.inside(operand, rules, |_| true)?;
        }
        Ok(())
    }

    /// Adds the rules of an operand that the switch has become.
    fn inside(&mut self, operand: usize, rules: &[NodeRule], wanted: impl Fn(EventId) -> bool) -> Result<()> {
        for same in rules.chunk_by(|a, b| a.event() == b.event()).filter(|same| wanted(same[0].event())) {
            let firing =
                Firing { event: same[0].event(), takes: smallvec![(operand, same)], then: Then::Stay };
            self.fire(&firing, Some(Control::Inside(operand)), &[])?;
        }
        Ok(())
    }
}
