//! A system as the user wrote it: which operators and leaves take part in a step, and what each offers.

use rustc_hash::FxHashMap;

use super::flatten::flatten;
use super::operators::{active, switches};
use super::skeleton::{Kind, Leaf, Skeleton};
use super::wrappers::is_transparent;
use super::{Compiler, LeafId, Mode, Network, NodeId, Offer, Rule, Step, System};
use crate::eval::{EventSetId, Operator, Result, Term, TermId, Wrapper};
use crate::ids::{EventId, StateId};
use crate::lts::Transition;

/// An operator or a leaf.
pub(crate) struct ComponentState {
    pub(crate) name: Option<String>,
    pub(crate) description: String,
    pub(crate) operands: Vec<NodeId>,
    /// What it offers, τ aside.
    pub(crate) offers: Vec<EventId>,
    /// For a leaf, its offers that cannot happen, with the leaves that are not willing.
    pub(crate) waits: Vec<(EventId, Vec<NodeId>)>,
    /// For a leaf, the alphabet that leaves out some of its offers.
    pub(crate) alphabet: Option<EventSetId>,
    /// Whether the switches above it let it move.
    pub(crate) is_running: bool,
    /// Those to try, in order.
    pub(crate) interiors: Vec<Interior>,
}

/// For a leaf that is a compressed or prioritised network, or a choice or a sequence with a network in it, a process that can
/// be split and does the same for as long as it runs.
#[derive(Clone, Copy)]
pub(crate) struct Interior {
    pub(crate) term: TermId,
    pub(crate) mode: Mode,
    /// Whether it is only the first part of a sequence, so that its ✓ is not that of the leaf.
    pub(crate) is_first_part: bool,
}

/// What each node shows in one step, ascending, with the name of the state that a leaf reaches.
pub(crate) struct Participation {
    pub(crate) shares: Vec<(NodeId, EventId, Option<String>)>,
    /// The event of the step, or the one that was hidden.
    pub(crate) revealed: EventId,
}

/// Follows a walk through a system.
pub(crate) struct Components<'a> {
    skeleton: &'a Skeleton,
    network: &'a Network,
    parents: Vec<Option<NodeId>>,
    /// The node of each leaf, which for a control leaf is its switch.
    owners: Vec<NodeId>,
    state: Vec<StateId>,
    /// For each leaf that was minimised, the states of its machine that its events so far can have led to.
    originals: FxHashMap<LeafId, Vec<StateId>>,
}

impl<'a> Components<'a> {
    pub(crate) fn new(system: &'a System, network: &'a Network) -> Self {
        let skeleton = &system.skeleton;
        let (mut parents, mut owners) =
            (vec![None; skeleton.nodes.len()], vec![NodeId(0); network.leaves.len()]);
        for (index, node) in skeleton.nodes.iter().enumerate() {
            node.operands.iter().for_each(|operand| parents[operand.index()] = Some(NodeId::new(index)));
            if matches!(node.kind, Kind::Leaf | Kind::Switch(_) | Kind::Offer(_)) {
                owners[node.first_leaf().index()] = NodeId::new(index);
            }
        }
        let state = vec![StateId::INITIAL; network.leaves.len()];
        Self { skeleton, network, parents, owners, state, originals: FxHashMap::default() }
    }

    /// Takes a step.
    pub(crate) fn take(&mut self, compiler: &mut Compiler, step: &Step) -> Participation {
        let rule = &self.network.rules[step.rule.index()];
        let mut shown = FxHashMap::<NodeId, (EventId, Option<String>)>::default();
        for (part, &target) in rule.parts.iter().zip(&step.targets).rev() {
            let kept = !rule.clears.iter().any(|range| range.contains(&part.leaf.0));
            let (mut node, mut event) = (Some(self.owners[part.leaf.index()]), part.event);
            let mut name = self.name_after(compiler, part.leaf, event, target).filter(|_| kept);
            while let Some(id) = node.filter(|id| !shown.contains_key(id)) {
                event = rule.changes.iter().find(|change| change.0 == id).map_or(event, |change| change.1);
                shown.insert(id, (event, name.take()));
                node = self.parents[id.index()];
            }
        }
        self.originals.retain(|leaf, _| !rule.clears.iter().any(|range| range.contains(&leaf.0)));
        self.network.take(step, &mut self.state);
        let mut shares: Vec<_> = shown.into_iter().map(|(node, (event, name))| (node, event, name)).collect();
        shares.sort_unstable_by_key(|share| share.0);
        let revealed =
            shares.iter().map(|share| share.1).find(|&event| event != EventId::TAU).unwrap_or(EventId::TAU);
        Participation { shares, revealed }
    }

    /// The name of the state that a leaf reaches, if it has one and minimising has not made it ambiguous.
    fn name_after(
        &mut self,
        compiler: &mut Compiler,
        leaf: LeafId,
        event: EventId,
        target: StateId,
    ) -> Option<String> {
        let Leaf::Machine(machine) = self.skeleton.leaves[leaf.index()] else { return None };
        // The target may be several steps of `chase` further on.
        if compiler.machines[machine.index()].mode().chased {
            return None;
        }
        let lts = compiler.lts(machine);
        if std::ptr::eq(lts, &*self.network.leaves[leaf.index()]) {
            return compiler.name_after(machine, &[self.state[leaf.index()]], Transition { event, target });
        }
        let states = self.originals.entry(leaf).or_insert_with(|| vec![StateId::INITIAL]);
        let sources = std::mem::take(states);
        states.extend(sources.iter().flat_map(|&state| lts.afters(state, event)).map(|after| after.target));
        states.sort_unstable();
        states.dedup();
        let [target] = states[..] else { return None };
        compiler.name_after(machine, &sources, Transition { event, target })
    }

    /// Every node as it is now, with labelled leaves settled as in `offer`.
    pub(crate) fn states(
        &self,
        compiler: &mut Compiler,
        offer: Option<&Offer>,
    ) -> Result<Vec<ComponentState>> {
        let (mut initials, is_running) = (self.initials(compiler)?, self.running());
        for (leaf, acceptance) in offer.iter().flat_map(|offer| &offer.settled) {
            initials[leaf.index()].retain(|event| acceptance.contains(event));
        }
        let component = |(index, node): (usize, &super::skeleton::Node)| ComponentState {
            name: compiler.evaluator.name(node.written),
            description: compiler.describe(node.written),
            operands: node.operands.clone(),
            offers: Vec::new(),
            waits: Vec::new(),
            alphabet: self.excluding_alphabet(compiler, NodeId::new(index), &initials),
            is_running: is_running[node.first_leaf().index()],
            interiors: Vec::new(),
        };
        let mut states: Vec<_> = self.skeleton.nodes.iter().enumerate().map(component).collect();
        for (index, node) in self.skeleton.nodes.iter().enumerate() {
            if is_running[node.first_leaf().index()] {
                let id = NodeId::new(index);
                states[index]
                    .interiors
                    .extend(self.interior(compiler, id).into_iter().chain(self.split(compiler, id)));
            }
        }
        flatten(compiler, self.skeleton, &initials, false, |node, drafts| {
            let offers = &mut states[node.index()].offers;
            offers.extend(drafts.iter().map(|draft| draft.rule.event).filter(|&event| event != EventId::TAU));
            offers.dedup();
        })?;
        for ((leaf, event), partners) in self.waits(&initials) {
            let node = self.owners[leaf.index()];
            let partners =
                if partners.is_empty() { self.refusers(compiler, &states, node, event) } else { partners };
            states[node.index()].waits.push((event, partners));
        }
        Ok(states)
    }

    /// The operands of the nearest parallel operator that must join in a leaf's event and do not offer it. No rule names
    /// a partner that never has the event at all.
    fn refusers(
        &self,
        compiler: &Compiler,
        states: &[ComponentState],
        leaf: NodeId,
        event: EventId,
    ) -> Vec<NodeId> {
        let has = |set| compiler.evaluator.contains(set, event);
        for above in std::iter::successors(self.parents[leaf.index()], |node| self.parents[node.index()]) {
            let node = &self.skeleton.nodes[above.index()];
            let must_join = |index: usize| match &node.kind {
                Kind::Static(Operator::Parallel(set)) => has(*set),
                Kind::Static(Operator::Alphabetised(alphabets)) => has(alphabets[index]),
                _ => false,
            };
            let refuses = |&(index, operand): &(usize, &NodeId)| {
                must_join(index) && !states[operand.index()].offers.contains(&event)
            };
            let refusers: Vec<_> =
                node.operands.iter().enumerate().filter(refuses).map(|(_, &operand)| operand).collect();
            if !refusers.is_empty() || !states[above.index()].offers.contains(&event) {
                return refusers;
            }
        }
        Vec::new()
    }

    fn interior(&self, compiler: &Compiler, id: NodeId) -> Option<Interior> {
        let node = &self.skeleton.nodes[id.index()];
        let (Kind::Leaf, Leaf::Machine(machine)) =
            (&node.kind, self.skeleton.leaves[node.first_leaf().index()])
        else {
            return None;
        };
        let machine = &compiler.machines[machine.index()];
        let term = match *compiler.evaluator.term(machine.term()) {
            _ if machine.mode().chased => return None,
            Term::Wrap(Wrapper::Prioritise(_), _) => machine.term(),
            Term::Wrap(wrapper, inner) if is_transparent(wrapper) => inner,
            // The written form keeps the names of the components.
            _ => match compiler.evaluator.evaluated_term(node.written)? {
                Term::Apply(Operator::Sequence, operands) if has_parts(compiler, operands[0]) => {
                    return Some(Interior { term: operands[0], mode: machine.mode(), is_first_part: true });
                }
                _ => return None,
            },
        };
        Some(Interior { term, mode: machine.mode(), is_first_part: false })
    }

    /// For a leaf that is a choice or a sequence with a network in it, the same process with that split too.
    fn split(&self, compiler: &mut Compiler, id: NodeId) -> Option<Interior> {
        let node = &self.skeleton.nodes[id.index()];
        let (Kind::Leaf, Leaf::Machine(machine)) =
            (&node.kind, self.skeleton.leaves[node.first_leaf().index()])
        else {
            return None;
        };
        let (term, own) = (node.written, compiler.machines[machine.index()].mode());
        let is_switch = matches!(compiler.evaluator.evaluated_term(term)?, Term::Offer(_) | Term::Apply(..));
        let mode = own.splitting();
        // Retracing moves τ steps about, and a priority or `chase` above depends on where they are.
        let may_retrace = !own.chased && !own.model.sees_past_refusals();
        let is_split = is_switch && may_retrace && mode != own && !compiler.is_one_leaf(term, mode).ok()?;
        is_split.then_some(Interior { term, mode, is_first_part: false })
    }

    /// The alphabet of a parallel operator above a leaf, if it leaves out an event that the leaf offers.
    fn excluding_alphabet(
        &self,
        compiler: &Compiler,
        id: NodeId,
        initials: &[Vec<EventId>],
    ) -> Option<EventSetId> {
        let leaf = Some(&self.skeleton.nodes[id.index()]).filter(|node| matches!(node.kind, Kind::Leaf))?;
        let offers = initials[leaf.first_leaf().index()].iter().filter(|&&event| event > EventId::TICK);
        let mut below = id;
        loop {
            let above = self.parents[below.index()]?;
            let node = &self.skeleton.nodes[above.index()];
            match &node.kind {
                Kind::Static(Operator::Alphabetised(alphabets)) => {
                    let alphabet = alphabets[node.operands.binary_search(&below).ok()?];
                    if offers.clone().any(|&event| !compiler.evaluator.contains(alphabet, event)) {
                        return Some(alphabet);
                    }
                }
                Kind::Static(Operator::Parallel(_)) => {}
                // Above a hiding or a renaming, the event is another.
                _ => return None,
            }
            below = above;
        }
    }

    /// The events of each leaf, τ included. One that its switches keep from moving has none.
    fn initials(&self, compiler: &mut Compiler) -> Result<Vec<Vec<EventId>>> {
        let row = |(lts, &state): (&std::sync::Arc<crate::lts::Lts>, &StateId)| {
            lts.row(state).chunk_by(|a, b| a.event == b.event).map(|same| same[0].event).collect()
        };
        let mut initials: Vec<Vec<EventId>> = self.network.leaves.iter().zip(&self.state).map(row).collect();
        for ((leaf, events), state) in (0..).map(LeafId).zip(&mut initials).zip(&self.state) {
            let Leaf::Machine(machine) = self.skeleton.leaves[leaf.index()] else { continue };
            let state = self.originals.get(&leaf).and_then(|states| states.first()).unwrap_or(state);
            events.extend(compiler.input_events(machine, *state)?);
            events.sort_unstable();
            events.dedup();
        }
        initials
            .iter_mut()
            .zip(self.running())
            .filter(|(_, runs)| !runs)
            .for_each(|(events, _)| events.clear());
        Ok(initials)
    }

    /// For each leaf, whether the switches above it let it move.
    fn running(&self) -> Vec<bool> {
        let mut is_running = vec![true; self.state.len()];
        for node in &self.skeleton.nodes {
            let running = match (&node.kind, self.state[node.first_leaf().index()].index()) {
                (Kind::Switch(operator), 0) => 0..active(operator, node.operands.len()),
                (Kind::Offer(_), 0) => 0..0,
                (Kind::Switch(_) | Kind::Offer(_), mode) => mode - 1..mode,
                _ => continue,
            };
            for (_, operand) in node.operands.iter().enumerate().filter(|(index, _)| !running.contains(index))
            {
                self.skeleton.nodes[operand.index()]
                    .leaves
                    .clone()
                    .for_each(|leaf| is_running[leaf as usize] = false);
            }
        }
        is_running
    }

    /// Each offer of a leaf that no rule can take, with the leaves that hold those rules up.
    fn waits(&self, initials: &[Vec<EventId>]) -> impl Iterator<Item = ((LeafId, EventId), Vec<NodeId>)> {
        let is_process = |leaf: LeafId| matches!(self.skeleton.leaves[leaf.index()], Leaf::Machine(_));
        let mut waits = std::collections::BTreeMap::<_, Vec<NodeId>>::new();
        for (leaf, events) in initials.iter().enumerate().filter(|&(leaf, _)| is_process(LeafId::new(leaf))) {
            waits.extend(events.iter().map(|&event| ((LeafId::new(leaf), event), Vec::new())));
        }
        for Rule { parts, .. } in self.network.moving_rules() {
            let (willing, unwilling): (Vec<&super::Part>, Vec<_>) =
                parts.iter().partition(|part| initials[part.leaf.index()].binary_search(&part.event).is_ok());
            for key in willing.iter().map(|part| (part.leaf, part.event)) {
                if unwilling.is_empty() {
                    waits.remove(&key);
                } else if let Some(partners) = waits.get_mut(&key)
                    && unwilling.iter().all(|part| is_process(part.leaf))
                {
                    partners.extend(unwilling.iter().map(|part| self.owners[part.leaf.index()]));
                }
            }
        }
        waits.into_iter().map(|(key, mut partners)| {
            partners.sort_unstable();
            partners.dedup();
            (key, partners)
        })
    }
}

/// Whether a process starts as a network, perhaps a compressed one.
fn has_parts(compiler: &Compiler, term: TermId) -> bool {
    let first = |&term: &TermId| match compiler.evaluator.evaluated_term(term)? {
        Term::Apply(Operator::Sequence, operands) => Some(operands[0]),
        &Term::Wrap(_, inner) => Some(inner),
        _ => None,
    };
    // A compression may be reached from within itself.
    let innermost = std::iter::successors(Some(term), first).take(64).last();
    let head = innermost.and_then(|term| compiler.evaluator.evaluated_term(term));
    matches!(head, Some(Term::Apply(operator, _)) if !switches(operator))
}
