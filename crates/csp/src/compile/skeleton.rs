//! Splits a process into leaves and the operators above them.
//!
//! Parallel operators, hiding and renaming always join the skeleton. An operator that switches control does so only
//! when it is too large to tabulate and has a network below it, and then gets a small leaf that holds its mode.
//! So do `chase` and a priority, as `scopes.rs` says.
//!
//! A switch may be recursive, as in `X = (P ||| Q) ; X`, if nothing of it is left when it calls itself. That call puts all
//! its leaves back in their initial states.
//!
//! `chase` goes by the order of the leaves. So below it size plays no part, and a choice, whose branches have no order,
//! is never split.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::machine::Eagerness;
use super::operators::{can_block, is_parallel, switches};
use super::{Compiler, LeafId, Mode, NodeId, descend};
use crate::eval::{MachineId, Operator, OrderId, Result, Term, TermId, Wrapper};
use crate::ids::EventId;
use crate::model::Model;
use crate::monitor::Stop;
use crate::tuning::{MAX_OPERANDS, MAX_SWITCH_DEPTH, MAX_SWITCHES};

/// The most nodes of a skeleton.
const MAX_NODES: usize = 1 << 22;

pub(super) enum Kind {
    Leaf,
    /// An operator that lasts for ever.
    Static(Operator),
    /// An operator that can become one of its operands. The node's first leaf says which, if any.
    Switch(Operator),
    /// As `Switch`, for events that each lead to an operand.
    Offer(Vec<(EventId, usize)>),
    /// A priority, and whether nothing above it can block or rank events.
    Prioritise(OrderId, bool),
    /// With the leaves below it, each started in the state that the first τ steps lead to.
    Chase(Rc<[Leaf]>),
}

pub(super) struct Node {
    pub(super) written: TermId,
    pub(super) kind: Kind,
    pub(super) operands: Vec<NodeId>,
    pub(super) leaves: Range<u32>,
    /// For a recursive call, the switch above it that starts again. The node is then a leaf that does nothing.
    pub(super) restarts: Option<NodeId>,
}

/// What a leaf runs.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Machine(MachineId),
    /// The mode of a switch with this many operands.
    Control(usize),
}

/// The nodes come before their operands, and the first is the whole process.
#[derive(Default)]
pub(super) struct Skeleton {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
}

impl Node {
    pub(super) fn first_leaf(&self) -> LeafId {
        LeafId(self.leaves.start)
    }
}

impl Skeleton {
    /// The skeleton of a process, in which each of `opaque` is one leaf. A priority joins it only if it `may_rank`.
    pub(super) fn new(
        compiler: &mut Compiler,
        term: TermId,
        mode: Mode,
        opaque: &FxHashSet<TermId>,
        may_rank: bool,
    ) -> Result<Self> {
        let mut builder = Builder {
            compiler,
            opaque,
            skeleton: Self::default(),
            above: Vec::new(),
            switches: 0,
            path: Vec::new(),
        };
        builder.add(term, mode, may_rank)?;
        Ok(builder.skeleton)
    }

    /// The machines of its leaves.
    pub(super) fn machines(&self) -> impl Iterator<Item = MachineId> {
        self.leaves
            .iter()
            .filter_map(|leaf| if let Leaf::Machine(machine) = leaf { Some(*machine) } else { None })
    }

    /// Whether a node is below `chase`.
    pub(super) fn is_chased(&self, id: NodeId) -> bool {
        let first = self.nodes[id.index()].leaves.start;
        self.nodes[..id.index()]
            .iter()
            .any(|node| matches!(node.kind, Kind::Chase(_)) && node.leaves.contains(&first))
    }

    /// The leaves of each operand that a switch may leave, and of each switch that may start again.
    pub(super) fn clearable(&self) -> Vec<Range<u32>> {
        let switches = self.nodes.iter().filter(|node| matches!(node.kind, Kind::Switch(_)));
        let restarted = self.nodes.iter().flat_map(|node| &node.restarts);
        switches
            .flat_map(|node| &node.operands)
            .chain(restarted)
            .map(|id| self.nodes[id.index()].leaves.clone())
            .collect()
    }
}

struct Builder<'a> {
    compiler: &'a mut Compiler,
    opaque: &'a FxHashSet<TermId>,
    skeleton: Skeleton,
    /// The switches above the process in hand, and how many there are in all.
    above: Vec<TermId>,
    switches: usize,
    /// The way down to the process in hand: each operator's canonical term, its node, and what its operand leaves of it.
    path: Vec<(TermId, NodeId, Remains)>,
}

/// What is left of an operator while one of its operands runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remains {
    /// Nothing, since the operand has taken its place. That may have been by a visible event.
    Nothing {
        is_visible: bool,
    },
    /// The operator, until the operand has a visible event.
    UntilEvent,
    Operator,
}

impl Remains {
    fn of(operator: &Operator, operand: usize) -> Self {
        use Operator::{Exception, ExternalChoice, Interrupt, Sequence, Sliding};
        match (operator, operand) {
            (Sequence | Sliding | Exception(_), 1) => Self::Nothing { is_visible: false },
            (ExternalChoice | Sliding, _) | (Interrupt, 1) => Self::UntilEvent,
            _ => Self::Operator,
        }
    }

    fn of_offer<T>(row: &[(EventId, T)]) -> Self {
        Self::Nothing { is_visible: row.iter().all(|pair| pair.0 > EventId::TICK) }
    }

    /// Whether a process takes the place of all these operators above it, the outermost first, just as it starts.
    fn are_gone(path: impl DoubleEndedIterator<Item = Self>) -> bool {
        let mut after_event = false;
        path.rev().all(|remains| match remains {
            Self::Nothing { is_visible } => {
                after_event |= is_visible;
                true
            }
            Self::UntilEvent => after_event,
            Self::Operator => false,
        })
    }
}

/// What may join the skeleton at one place.
#[derive(Clone, Copy)]
struct Place {
    /// Whether nothing above can block or rank events, so that a priority can apply to the whole network.
    outermost: bool,
    /// Whether a switch may join, and whether one above has already proved too large to tabulate.
    may_switch: bool,
    in_switch: bool,
}

impl Builder<'_> {
    /// Adds a process. It is `outermost` if nothing above it can block or rank its events.
    fn add(&mut self, written: TermId, mut mode: Mode, outermost: bool) -> Result<NodeId> {
        let (id, first) = (NodeId::new(self.skeleton.nodes.len()), self.skeleton.leaves.len() as u32);
        self.compiler.spend(1)?;
        if id.index() == MAX_NODES {
            return Err(Stop::too_large(format!(
                "the process has more than {MAX_NODES} operators and components"
            ))
            .into());
        }
        // An operand that a switch has not yet started may have a fault that no run reaches.
        let written = match self.compiler.canonical(written) {
            Err(fault) if !self.above.is_empty() => self.compiler.failed(fault)?,
            canonical => canonical.map(|_| written)?,
        };
        let opaque = self.opaque.contains(&written) && !mode.chased;
        let (term, depth) = (self.compiler.canonical(written)?, self.above.len());
        if let Some(switch) = self.restarted(term).filter(|_| mode.minimise) {
            self.skeleton.leaves.push(Leaf::Machine(self.compiler.leaf(TermId::STOP, mode)?));
            let (leaves, restarts) = (first..first + 1, Some(switch));
            self.skeleton.nodes.push(Node {
                written,
                kind: Kind::Leaf,
                operands: Vec::new(),
                leaves,
                restarts,
            });
            return Ok(id);
        }
        let may_switch =
            depth < MAX_SWITCH_DEPTH && self.switches < MAX_SWITCHES && !self.above.contains(&term);
        let place = Place { outermost, may_switch, in_switch: depth > 0 };
        let (kind, operands) =
            if opaque { (Kind::Leaf, Rc::default()) } else { self.compiler.split(written, mode, place)? };
        // Only the first operand may bring an outermost priority.
        let mut outermost = outermost
            && matches!(&kind, Kind::Static(operator) | Kind::Switch(operator) if !can_block(operator));
        match kind {
            Kind::Leaf if opaque => {
                self.skeleton.leaves.push(Leaf::Machine(self.compiler.machine(written, mode)?))
            }
            Kind::Leaf => {
                // Without a dropped compression around it, a leaf can be narrowed by its partners.
                let mut bare = written;
                while let Some(inner) = self.compiler.dropped(bare, mode)? {
                    bare = inner;
                }
                self.skeleton.leaves.push(Leaf::Machine(self.compiler.leaf_with(
                    bare,
                    mode,
                    Eagerness::UpToInputs,
                )?));
            }
            Kind::Switch(_) | Kind::Offer(_) => {
                self.skeleton.leaves.push(Leaf::Control(operands.len()));
                self.above.push(term);
                self.switches += 1;
            }
            // Priority can tell apart more than any model here, so only bisimulations may be applied below it.
            Kind::Prioritise(..) => mode.model = Model::RefusalTestingDivergences,
            Kind::Chase(_) => mode = Mode::CHASED,
            Kind::Static(_) => {}
        }
        self.skeleton.nodes.push(Node {
            written,
            kind,
            operands: Vec::new(),
            leaves: first..first,
            restarts: None,
        });
        for (index, &operand) in operands.iter().enumerate() {
            let remains = match &self.skeleton.nodes[id.index()].kind {
                Kind::Switch(operator) => Remains::of(operator, index),
                Kind::Offer(events) => Remains::of_offer(events),
                _ => Remains::Operator,
            };
            self.path.push((term, id, remains));
            let operand = descend(|| self.add(operand, mode, std::mem::take(&mut outermost)))?;
            self.path.pop();
            self.skeleton.nodes[id.index()].operands.push(operand);
        }
        if let Kind::Chase(started) = &self.skeleton.nodes[id.index()].kind {
            self.skeleton.leaves[first as usize..].copy_from_slice(started);
        }
        self.above.truncate(depth);
        self.skeleton.nodes[id.index()].leaves.end = self.skeleton.leaves.len() as u32;
        Ok(id)
    }

    /// The switch above that a canonical term is, if the term takes its place altogether.
    fn restarted(&self, term: TermId) -> Option<NodeId> {
        let switches = self.path.iter().rev().take_while(|above| above.2 != Remains::Operator).count();
        let path = &self.path[self.path.len() - switches..];
        let path = &path[path.iter().rposition(|above| above.0 == term)?..];
        Remains::are_gone(path.iter().map(|above| above.2)).then_some(path[0].1)
    }
}

impl Compiler {
    /// Whether the skeleton of a process would be a single leaf.
    pub(super) fn is_one_leaf(&mut self, written: TermId, mode: Mode) -> Result<bool> {
        let place = Place { outermost: true, may_switch: true, in_switch: false };
        Ok(matches!(self.split(written, mode, place)?.0, Kind::Leaf))
    }

    /// The top of a process's skeleton, and its operands as they were written.
    fn split(&mut self, written: TermId, mode: Mode, place: Place) -> Result<(Kind, Rc<[TermId]>)> {
        self.canonical(written)?;
        let term = self.evaluator.force(written)?;
        let switch = match self.evaluator.term(term).clone() {
            Term::Wrap(Wrapper::LazyEnumerate, inner) => return self.split(inner, mode, place),
            Term::Wrap(..)
                if mode.chased
                    && let Some(inner) = self.uncompressed(term, mode) =>
            {
                return descend(|| self.split(inner, mode, place));
            }
            Term::Wrap(..) if let Some(inner) = self.dropped(written, mode)? => {
                return descend(|| self.split(inner, mode, place));
            }
            term if mode.chased && term.is_choice() => return Ok((Kind::Leaf, Rc::default())),
            Term::Wrap(Wrapper::Prioritise(order), inner)
                if place.outermost || self.large_wrapper(written, mode)?.is_some() =>
            {
                return Ok((Kind::Prioritise(order, place.outermost), [inner].into()));
            }
            Term::Wrap(Wrapper::Chase, inner) if let Some(leaves) = self.chased_leaves(written, mode)? => {
                return Ok((Kind::Chase(leaves), [inner].into()));
            }
            Term::Apply(operator, operands) if !switches(&operator) => {
                return Ok((Kind::Static(operator), operands));
            }
            Term::Apply(operator, operands) => (Kind::Switch(operator), operands),
            Term::Offer(row) => match self.spend(row.len() / 8).map(|()| targets(&row))? {
                Some(targets) => {
                    let index = |target| targets.iter().take_while(|&&other| other != target).count();
                    (
                        Kind::Offer(row.iter().map(|&(event, target)| (event, index(target))).collect()),
                        targets,
                    )
                }
                None => return Ok((Kind::Leaf, Rc::default())),
            },
            _ => return Ok((Kind::Leaf, Rc::default())),
        };
        let mut scan = NetworkScan { path: Vec::new(), switches: 0, networks: 0, restarts: false, mode };
        if place.may_switch && scan.is_flat(self, term)? && scan.networks > 0 {
            if place.in_switch && !scan.restarts || mode.chased || mode.splits_switches {
                return Ok(switch);
            }
            if self.starts_with_dropped(written, mode)? {
                return Ok(switch);
            }
            let eagerness = if mode.minimise { Eagerness::Probe } else { Eagerness::Full };
            let machine = self.leaf_with(written, mode, eagerness)?;
            if !self.lts(machine).is_complete() {
                return Ok(switch);
            }
        }
        Ok((Kind::Leaf, Rc::default()))
    }
}

/// The distinct targets of an offer, unless there are too many.
fn targets(row: &[(EventId, TermId)]) -> Option<Rc<[TermId]>> {
    let distinct: Vec<_> = row.iter().map(|pair| pair.1).unique().take(MAX_OPERANDS + 1).collect();
    (distinct.len() <= MAX_OPERANDS).then(|| distinct.into())
}

/// Looks below a switching operator for networks.
struct NetworkScan {
    /// The terms above the one in hand, each with whether it has been reached from within itself while something
    /// remains of it, and with what its operand leaves of it.
    path: Vec<(TermId, bool, Remains)>,
    switches: usize,
    networks: usize,
    /// Whether it has met a recursive call that starts a switch again.
    restarts: bool,
    mode: Mode,
}

impl NetworkScan {
    /// Whether the term has a finite skeleton: within sight, no other recursion passes through a network.
    fn is_flat(&mut self, compiler: &mut Compiler, written: TermId) -> Result<bool> {
        let term = match compiler.evaluator.force(written) {
            Err(error) if error.cause().is_ok() => return Ok(true),
            forced => forced?,
        };
        if let Some(at) = self.path.iter().position(|above| above.0 == term) {
            let restarts =
                self.mode.minimise && Remains::are_gone(self.path[at..].iter().map(|above| above.2));
            *(if restarts { &mut self.restarts } else { &mut self.path[at].1 }) = true;
            return Ok(true);
        }
        let operands: Rc<[TermId]> = match compiler.evaluator.term(term) {
            term if self.mode.chased && term.is_choice() => return Ok(true),
            Term::Apply(operator, operands) if !is_parallel(operator) => Rc::clone(operands),
            Term::Offer(row) => targets(row).unwrap_or_default(),
            Term::Apply(..) | Term::Wrap(..) => {
                self.networks += 1;
                return Ok(true);
            }
            _ => return Ok(true),
        };
        self.switches += 1;
        if operands.len() > MAX_OPERANDS || self.switches > MAX_SWITCHES {
            return Ok(true);
        }
        let before = self.networks;
        let (depth, mut flat) = (self.path.len(), true);
        self.path.push((term, false, Remains::Operator));
        for (index, &operand) in operands.iter().enumerate() {
            self.path[depth].2 = match compiler.evaluator.term(term) {
                Term::Apply(operator, _) => Remains::of(operator, index),
                Term::Offer(row) => Remains::of_offer(row),
                _ => Remains::Operator,
            };
            flat = flat && self.is_flat(compiler, operand)?;
        }
        let recurs = self.path.pop().is_some_and(|(_, recurs, _)| recurs);
        Ok(flat && !(recurs && self.networks > before))
    }
}
