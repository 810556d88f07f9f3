//! A process as a network with its generator.

mod bounding;
mod growth;
mod lone;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use self::growth::Change;
use self::growth::Growing;
pub(super) use self::lone::Lone;
use super::flatten::{Flat, control_leaf, flatten};
use super::layout::{Extent, Layout};
use super::machine::Eagerness;
use super::narrowing::narrow;
use super::skeleton::{Leaf, Skeleton};
use super::{Compiler, Generator, LeafId, Mode, Network, Rule};
use crate::eval::{Result, TermId};
use crate::ids::EventId;
use crate::lts::Lts;
use crate::tuning::FIRST_TRUNCATION;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// With the work after which narrowing may truncate a leaf.
    Search(u64),
    Table,
    /// As `Table`, but its rules are also followed one by one, so no priority may lie over them.
    Chase,
}

/// What a system with a truncated leaf was compiled from.
#[derive(Clone, Copy)]
struct Truncation {
    term: TermId,
    mode: Mode,
    allowance: u64,
    /// The work that has been offered towards compiling it with a larger allowance. A search that needs that pays all.
    paid: u64,
}

impl Truncation {
    fn next_allowance(self) -> u64 {
        self.allowance.saturating_mul(4)
    }

    fn is_due(self) -> bool {
        self.paid >= self.next_allowance()
    }
}

/// A process, ready to be searched.
pub(crate) struct System {
    pub(super) skeleton: Skeleton,
    /// A growing leaf is an empty table here, except within [`Self::with_network`], so that its machine can add
    /// rows in place.
    network: Network,
    pub(crate) generator: Generator,
    growing: Vec<Growing>,
    /// The events of each leaf that the rules know, ascending.
    alphabets: Vec<Vec<EventId>>,
    minimise: bool,
    /// Whether the layout must never change.
    lasting: bool,
    /// Whether it is one large leaf, whose table the generator reads in place.
    is_lone: bool,
    /// The states that this leaf had when it was last looked at.
    lone_states: usize,
    /// The work that may yet go into rows that no search has asked for.
    credit: u64,
    /// The work of the rows that were last asked for.
    row_work: u64,
    /// Whether an update was cut short. A machine outlives the assertion that met the error or the limit.
    stale: bool,
    bounding: bounding::Bounding,
    /// How to compile it again, if a leaf is truncated.
    truncation: Option<Truncation>,
}

impl System {
    /// The system of a process, with a field for an observer.
    pub(crate) fn new(compiler: &mut Compiler, term: TermId, mode: Mode, observer: Extent) -> Result<Self> {
        let purpose = Purpose::Search((FIRST_TRUNCATION / compiler.haste()).max(1));
        let compiled = Self::compile(compiler, term, mode, observer, purpose);
        compiled.map_err(|error| error.naming(|| compiler.describe(term)))
    }

    /// The system of a process, with a layout that never changes.
    pub(super) fn lasting(compiler: &mut Compiler, term: TermId, mode: Mode, chased: bool) -> Result<Self> {
        Self::compile(
            compiler,
            term,
            mode,
            Extent::UNIT,
            if chased { Purpose::Chase } else { Purpose::Table },
        )
    }

    /// The system of a complete network that stands for no process.
    pub(crate) fn of_network(network: Network, observer: Extent) -> Result<Self> {
        let generator = Generator::new(&network, Layout::new(&network, &[], observer, false), |_| true)?;
        let (skeleton, growing, alphabets) = Default::default();
        Ok(Self {
            skeleton,
            network,
            generator,
            growing,
            alphabets,
            minimise: false,
            lasting: false,
            is_lone: false,
            lone_states: 0,
            credit: 0,
            row_work: 0,
            stale: false,
            bounding: bounding::Bounding::default(),
            truncation: None,
        })
    }

    fn compile(
        compiler: &mut Compiler,
        term: TermId,
        mode: Mode,
        observer: Extent,
        purpose: Purpose,
    ) -> Result<Self> {
        let (mut opaque, lasting) = (FxHashSet::default(), !matches!(purpose, Purpose::Search(_)));
        let allowance = if let Purpose::Search(allowance) = purpose { allowance } else { u64::MAX };
        loop {
            let mut skeleton = Skeleton::new(compiler, term, mode, &opaque, purpose != Purpose::Chase)?;
            narrow(compiler, &mut skeleton, allowance)?;
            skeleton
                .machines()
                .try_for_each(|machine| compiler.tabulate_eagerly(machine, Eagerness::Full))?;
            // Minimising a lone leaf costs more than searching it.
            let minimise = mode.minimise && skeleton.leaves.len() > 1;
            compiler.minimise_all(skeleton.machines().filter(|_| minimise))?;
            let (mut network, mut growing) = (Network::default(), Vec::new());
            for (index, &leaf) in skeleton.leaves.iter().enumerate() {
                network.leaves.push(match leaf {
                    Leaf::Control(operands) => Arc::new(control_leaf(operands)),
                    Leaf::Machine(machine) if minimise && compiler.lts(machine).is_complete() => {
                        compiler.minimal(machine)?
                    }
                    Leaf::Machine(machine) => {
                        let known = &compiler.machines[machine.index()];
                        if !known.lts().is_complete() {
                            growing.push(Growing {
                                leaf: LeafId::new(index),
                                machine,
                                followed: known.rows_added(),
                            });
                        }
                        Arc::clone(known.lts())
                    }
                });
            }
            // Minimising one leaf adds no row to another, so these are the tables that the logs describe.
            let meter = &mut compiler.meter.fork();
            let alphabets = network
                .leaves
                .iter()
                .map(|leaf| meter.charge(2 * leaf.transition_count()).map(|()| leaf.alphabet()));
            let alphabets = alphabets.collect::<Result<Vec<_>, _>>()?;
            match flatten(compiler, &skeleton, &alphabets, !mode.chased, |_, _| ())? {
                Flat::Explosion(operands) => opaque.extend(operands),
                Flat::Rules(rules, priority) => {
                    (network.rules, network.priority) = (rules, priority);
                    let layout = Layout::new(&network, &skeleton.clearable(), observer, lasting);
                    let is_lone = !lasting && is_lone(compiler, &skeleton, &network);
                    let generator = build(compiler, &network, layout, is_lone.then(|| &alphabets[0][..]))?;
                    let is_truncated =
                        |growing: &Growing| compiler.machines[growing.machine.index()].is_truncated();
                    let truncation = growing.iter().any(is_truncated).then_some(Truncation {
                        term,
                        mode,
                        allowance,
                        paid: 0,
                    });
                    let mut system = Self {
                        skeleton,
                        lone_states: network.leaves[0].state_count(),
                        network,
                        generator,
                        growing,
                        alphabets,
                        minimise,
                        lasting,
                        is_lone,
                        credit: 0,
                        row_work: 0,
                        stale: false,
                        bounding: bounding::Bounding::default(),
                        truncation,
                    };
                    system.release();
                    return Ok(system);
                }
            }
        }
    }

    /// How many states it has so far, if that is known without a search.
    pub(crate) fn known_states(&self) -> Option<usize> {
        self.is_lone.then_some(self.lone_states)
    }

    /// The network, unless a leaf is still growing.
    pub(crate) fn complete(&self) -> Option<&Network> {
        self.growing.is_empty().then_some(&self.network)
    }

    /// Calls `work` with the network as far as it is known.
    pub(crate) fn with_network<T>(
        &mut self,
        compiler: &mut Compiler,
        work: impl FnOnce(&mut Compiler, &Self, &Network) -> T,
    ) -> T {
        self.borrow(compiler);
        let result = work(compiler, self, &self.network);
        self.release();
        result
    }

    /// For each leaf, whether it holds the mode of an operator, so that its events are not the script's.
    pub(crate) fn controls(&self) -> Vec<bool> {
        self.skeleton.leaves.iter().map(|leaf| matches!(leaf, Leaf::Control(_))).collect()
    }

    /// The process of a leaf, for a message.
    pub(crate) fn describe_leaf(&self, compiler: &Compiler, leaf: LeafId) -> String {
        let innermost = self.skeleton.nodes.iter().rfind(|node| node.first_leaf() == leaf);
        innermost.map_or_else(String::new, |node| compiler.describe(node.written))
    }

    /// The rules so far.
    pub(crate) fn rules(&self) -> &[Rule] {
        &self.network.rules
    }

    /// The rows of a leaf so far.
    pub(super) fn leaf<'a>(&'a self, compiler: &'a Compiler, leaf: LeafId) -> &'a Lts {
        match self.growing.binary_search_by_key(&leaf, |growing| growing.leaf) {
            Ok(at) => compiler.lts(self.growing[at].machine),
            Err(_) => &self.network.leaves[leaf.index()],
        }
    }

    fn borrow(&mut self, compiler: &Compiler) {
        for Growing { leaf, machine, .. } in &self.growing {
            self.network.leaves[leaf.index()] = Arc::clone(compiler.machines[machine.index()].lts());
        }
    }

    fn release(&mut self) {
        self.growing.iter().for_each(|growing| self.network.leaves[growing.leaf.index()] = Arc::default());
    }
}

/// Whether a network is one large leaf that can never have a label.
fn is_lone(compiler: &Compiler, skeleton: &Skeleton, network: &Network) -> bool {
    let ([Leaf::Machine(machine)], None) = (&skeleton.leaves[..], &network.priority) else { return false };
    let (machine, lts) = (&compiler.machines[machine.index()], &network.leaves[0]);
    machine.can_be_narrowed()
        || lts.is_complete() && !lts.is_labelled() && lts.state_count() > compiler.eager_states
}

/// The generator of a network. That of a lone leaf needs the events that its rules were made for.
fn build(
    compiler: &mut Compiler,
    network: &Network,
    layout: Layout,
    lone: Option<&[EventId]>,
) -> Result<Generator> {
    if let Some(alphabet) = lone {
        compiler.spend(alphabet.last().map_or(0, |last| last.index() / 16))?;
        return Ok(Generator::of_lone(Lone::new(network, &layout, alphabet), network, layout));
    }
    let transitions: usize = network.leaves.iter().map(|leaf| leaf.transition_count()).sum();
    compiler.meter.reserve(transitions * 24)?;
    compiler.spend(transitions / 4)?;
    Ok(Generator::metered(network, layout, |_| true, &mut compiler.meter.fork())?)
}
