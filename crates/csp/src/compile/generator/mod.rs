//! The successors of a packed state: the inner loop of every search.

mod batch;
mod chasing;
mod confluence;
mod driven;
mod lanes;
mod masked;
mod offers;
mod plan;
mod ranking;
mod sides;

use self::chasing::Chasing;
pub(crate) use self::confluence::ConfluentMoves;
use self::driven::Driven;
use self::masked::Masked;
use self::offers::Labels;
pub(crate) use self::offers::Offer;
use self::ranking::Ranking;
use super::system::Lone;
use super::{Layout, LeafId, Network, RuleId, Step};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};
use crate::search::{Any, Comparer, Job, Moves, Width, dispatch, with_width};

/// A network, compiled to tables. Moves are labelled with the indices of their rules.
pub(crate) struct Generator {
    pub(crate) layout: Layout,
    /// The event of each rule.
    pub(crate) events: Vec<EventId>,
    tables: Tables,
    ranking: Option<Ranking>,
    chasing: Option<Chasing>,
    labels: Labels,
}

enum Tables {
    Masked(Masked),
    Driven(Driven),
    Lone(Lone),
}

impl Generator {
    /// The generator of the rules that `keep` accepts, with a row for each value whose leaves are tabulated.
    pub(crate) fn new(network: &Network, layout: Layout, keep: impl Fn(usize) -> bool) -> Result<Self, Stop> {
        Self::metered(network, layout, keep, &mut Meter::default())
    }

    /// As [`Self::new`], for a network whose tables may be too large to make within the limits.
    pub(crate) fn metered(
        network: &Network,
        layout: Layout,
        keep: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let is_chased =
            |rule| network.priority.as_ref().is_some_and(|priority| priority.chased.contains(&rule));
        let tables = Tables::new(network, &layout, &|rule| keep(rule) && !is_chased(rule), meter)?;
        Ok(Self::of_tables(tables, network, layout))
    }

    /// The generator of a network that is one large leaf.
    pub(super) fn of_lone(lone: Lone, network: &Network, layout: Layout) -> Self {
        Self::of_tables(Tables::Lone(lone), network, layout)
    }

    fn of_tables(tables: Tables, network: &Network, layout: Layout) -> Self {
        Self {
            tables,
            chasing: Chasing::new(network, &layout),
            layout,
            events: network.rules.iter().map(|rule| rule.event).collect(),
            ranking: network.priority.as_ref().and_then(Ranking::new),
            labels: Labels::new(network),
        }
    }

    pub(super) fn lone_mut(&mut self) -> Option<&mut Lone> {
        if let Tables::Lone(lone) = &mut self.tables { Some(lone) } else { None }
    }

    /// Takes in the new row of a growing leaf, which has no event that the rules do not know.
    pub(super) fn follow(&mut self, network: &Network, leaf: LeafId, state: StateId) -> Result<(), Stop> {
        let Tables::Driven(driven) = &mut self.tables else {
            unreachable!("masks are made of complete leaves")
        };
        self.labels.follow(network, leaf, state);
        driven.add_row(network, &self.layout, self.layout.digits[leaf.index()].group, state.index())
    }

    /// Whether it was made when a leaf already had labels.
    pub(super) fn knows_labels(&self, leaf: LeafId) -> bool {
        self.labels.knows(leaf)
    }

    /// About the work of making its tables again, if they can grow.
    pub(super) fn work(&self) -> usize {
        match &self.tables {
            Tables::Masked(_) | Tables::Lone(_) => 0,
            Tables::Driven(driven) => driven.entries.len() / 4 + driven.cells.len() / 32,
        }
    }

    /// The logarithm of the number of ways to combine the values that its fields had when states were last packed.
    pub(crate) fn breadth(&self) -> f64 {
        self.layout.groups.iter().map(|group| (group.extent.values as f64).ln()).sum()
    }

    /// About the work of finding the moves of one state, apart from making them.
    pub(crate) fn state_work(&self) -> u64 {
        let tried = match &self.tables {
            Tables::Masked(_) | Tables::Lone(_) => 0,
            Tables::Driven(driven) => {
                driven.plan.mean_entries() / if driven.rests.is_empty() { 4 } else { 1 }
            }
        };
        (1 + 2 * self.layout.words + tried) as u64
    }

    /// About the work of making and storing so many moves. A rule that many fields take part in asks each of them.
    pub(crate) fn move_work(&self, moves: u64) -> u64 {
        let partners =
            if let Tables::Driven(driven) = &self.tables { driven.plan.mean_partners() } else { 0 };
        moves * (3 + self.layout.words + 2 * partners) as u64 / 4
    }

    /// Appends the moves of a state. If a leaf's row is missing it appends none, and says so.
    #[inline(always)]
    pub(crate) fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> bool {
        let (state, from) = (&state[..width.words()], moves.len());
        if !self.tables.expand(width, state, moves) {
            return false;
        }
        if let Some(ranking) = &self.ranking {
            ranking.cut(width, from, moves);
        }
        if let Some(chasing) = &self.chasing {
            chasing.settle(width, state, from, moves);
        }
        true
    }

    /// As [`Self::expand`], for callers that are not themselves compiled for each width and processor.
    #[inline(never)]
    pub(crate) fn expand_apart(&self, state: &[u64], moves: &mut Moves) -> bool {
        with_width!(state.len(), |width| dispatch(Expand { generator: self, width, state, moves }))
    }

    /// The step of the network by a rule to a state.
    pub(crate) fn step(&self, network: &Network, rule: u32, target: &[u64]) -> Step {
        let leaves = network.moved_by(&network.rules[rule as usize]);
        let targets = leaves.map(|leaf| self.layout.leaf_state(Any(self.layout.words), target, leaf));
        Step { rule: RuleId(rule), targets: targets.collect() }
    }

    /// Whether [`Self::expand_all`] can be used.
    pub(crate) fn takes_batches<W: Width>(&self) -> bool {
        W::NARROW
            && self.ranking.as_ref().is_none_or(Ranking::takes_batches)
            && self.chasing.is_none()
            && matches!(self.tables, Tables::Masked(_))
    }

    /// Replaces the moves by those of a batch of states, with their origins and ends.
    #[inline(always)]
    pub(crate) fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) {
        let Tables::Masked(masked) = &self.tables else { unreachable!("only masks take batches") };
        masked.expand_all(width, states, moves);
        if let Some(ranking) = &self.ranking {
            ranking.cut_all(width, moves);
        }
    }
}

struct Expand<'a, W> {
    generator: &'a Generator,
    width: W,
    state: &'a [u64],
    moves: &'a mut Moves,
}

impl<W: Width> Job for Expand<'_, W> {
    type Output = bool;

    #[inline(always)]
    fn run(self, _: impl Comparer) -> bool {
        self.generator.expand(self.width, self.state, self.moves)
    }
}

impl Tables {
    fn new(
        network: &Network,
        layout: &Layout,
        keep: &dyn Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        match Masked::new(network, layout, keep) {
            Some(masked) => Ok(Self::Masked(masked)),
            None => Driven::new(network, layout, keep, meter).map(Self::Driven),
        }
    }

    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> bool {
        match self {
            Self::Masked(masked) => {
                masked.expand(width, state, moves);
                true
            }
            Self::Driven(driven) => driven.expand(width, state, moves),
            Self::Lone(lone) => lone.expand(width, state, moves),
        }
    }
}

/// Adds to the field that starts at bit `place`.
#[inline(always)]
fn add(width: impl Width, state: &mut [u64], place: u32, step: i32) {
    width.add(state, place / u64::BITS, i64::from(step).wrapping_shl(place) as u64);
}
