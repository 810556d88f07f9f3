//! Whose turn it is: the share of work that each runner gets beside plain search, by how it has done so far.

/// A runner's work for each hundred of plain search's: while it has shown nothing, while it is ahead, and while it is
/// so far ahead that plain search is worth keeping only for a shallow fault.
const TRIAL: u64 = 2;
const LEAD: u64 = 800;
const LONG_LEAD: u64 = 3200;
/// The factor on a trial beside a leader, which keeps its part of the whole work.
const BESIDE_LEADER: u64 = 1 + LEAD / 100;
/// The search of a residue is ahead of plain search from the start, but may be just as hopeless. So it yields to any
/// other leader, and where much has been saved already, the others get this factor for their first work.
const RESIDUE_BESIDE_LEADER: u64 = 100;
const BESIDE_VAST_RESIDUE: u64 = 64;
const PATIENCE: u64 = 1 << 24;
/// The least work in one turn.
const TURN: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Runner {
    /// Completes the leaves, and minimises them.
    Preparing,
    Merging,
    /// Searches the latest residue.
    Residue,
    /// Looks for confluent moves in the first residue, to start a search that leaps over them.
    Confluence,
    Stubborn,
    Symbolic,
    Diving,
}

impl Runner {
    /// Its share while it has shown nothing.
    fn trial(self) -> u64 {
        match self {
            // These soon end, and other runners wait for them.
            Self::Preparing | Self::Confluence => 5 * TRIAL,
            Self::Symbolic | Self::Diving => 2 * TRIAL,
            _ => TRIAL,
        }
    }
}

/// How a runner compares with plain search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Unproven,
    Ahead,
    FarAhead,
}

impl Standing {
    pub(super) fn ahead_if(ahead: bool) -> Self {
        if ahead { Self::Ahead } else { Self::Unproven }
    }
}

/// A runner's account.
struct Lane {
    runner: Runner,
    spent: u64,
    /// The work of its next turn.
    turn: u64,
    standing: Standing,
}

/// The accounts of the runners that are still in the race.
#[derive(Default)]
pub(super) struct Lanes {
    lanes: Vec<Lane>,
    /// Whether the residue is so much smaller than the network that plain search is unlikely to end.
    pub(super) vast: bool,
}

impl Lanes {
    /// Gives a runner a short first turn. One that starts again keeps its account.
    pub(super) fn enter(&mut self, runner: Runner) {
        match self.lanes.iter_mut().find(|lane| lane.runner == runner) {
            Some(lane) => lane.turn = TURN,
            None => self.lanes.push(Lane { runner, spent: 0, turn: TURN, standing: Standing::Unproven }),
        }
    }

    pub(super) fn retire(&mut self, runner: Runner) {
        self.lanes.retain(|lane| lane.runner != runner);
    }

    /// The next runner and the work of its turn, if that is due before plain search has done `reach` work.
    pub(super) fn due(&self, reach: u64) -> Option<(Runner, u64)> {
        let due =
            |lane: &&Lane| (lane.spent.saturating_add(lane.turn) / self.share(lane)).saturating_mul(100);
        self.lanes
            .iter()
            .min_by_key(due)
            .filter(|lane| due(lane) <= reach)
            .map(|lane| (lane.runner, lane.turn))
    }

    /// Books a turn. A runner that cannot pause says what its `next` step costs.
    pub(super) fn book(&mut self, runner: Runner, spent: u64, standing: Standing, next: Option<u64>) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.runner == runner) {
            lane.spent += spent;
            // A step that did not fit into its turn gets a longer one.
            let longer = if spent < lane.turn / 2 { lane.turn.saturating_mul(2) } else { 0 };
            lane.turn = next.unwrap_or(longer.max(lane.spent / 4)).max(TURN);
            lane.standing = standing;
        }
    }

    fn share(&self, lane: &Lane) -> u64 {
        let led = self.lanes.iter().any(|lane| lane.standing != Standing::Unproven);
        match (lane.standing, lane.runner) {
            (Standing::FarAhead, _) => LONG_LEAD,
            (Standing::Ahead, _) => LEAD,
            (_, Runner::Residue) if led => RESIDUE_BESIDE_LEADER,
            (_, Runner::Residue) => LEAD,
            (_, runner) if led => runner.trial() * BESIDE_LEADER,
            (_, runner) if lane.spent >= PATIENCE => runner.trial(),
            (_, runner) if self.vast => runner.trial() * BESIDE_VAST_RESIDUE,
            (_, runner) if self.lanes.iter().any(|lane| lane.runner == Runner::Residue) => {
                runner.trial() * BESIDE_LEADER
            }
            (_, runner) => runner.trial(),
        }
    }
}
