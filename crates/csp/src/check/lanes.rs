//! Whose turn it is: the share of work that each runner gets beside plain search, by how it has done so far.

use crate::tuning::{
    BESIDE_LEADER, BESIDE_VAST_RESIDUE, LEAD_SHARE, LEAST_TURN, LONG_LEAD_SHARE, PATIENCE,
    RESIDUE_BESIDE_LEADER, TRIAL_SHARE,
};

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
            Self::Preparing | Self::Confluence => 5 * TRIAL_SHARE,
            Self::Symbolic | Self::Diving => 2 * TRIAL_SHARE,
            _ => TRIAL_SHARE,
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
            Some(lane) => lane.turn = LEAST_TURN,
            None => {
                self.lanes.push(Lane { runner, spent: 0, turn: LEAST_TURN, standing: Standing::Unproven })
            }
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
            lane.turn = next.unwrap_or(longer.max(lane.spent / 4)).max(LEAST_TURN);
            lane.standing = standing;
        }
    }

    fn share(&self, lane: &Lane) -> u64 {
        let led = self.lanes.iter().any(|lane| lane.standing != Standing::Unproven);
        match (lane.standing, lane.runner) {
            (Standing::FarAhead, _) => LONG_LEAD_SHARE,
            (Standing::Ahead, _) => LEAD_SHARE,
            (_, Runner::Residue) if led => RESIDUE_BESIDE_LEADER,
            (_, Runner::Residue) => LEAD_SHARE,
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
