//! A search of one state from each orbit. The proofs and the representatives come from `reduce/symmetry`.
//!
//! The network is tried first, since most have no symmetry and that soon shows. Only then is the specification worked
//! out and tried. Unless symmetry is forced, and so alone, it is stacked on a [`Minimised`] search. That has
//! another network, whose symmetry is proved afresh, and must keep its calls and returns. A confluent move never takes a
//! state further from a fault or out of a divergence, and nor does a symmetry, so the two can follow each other in any order.

mod nodes;
mod obstacles;
mod permuting;
mod proofs;

use self::nodes::Nodes;
use self::permuting::Permuting;
use self::proofs::Proofs;
use super::minimised::{Minimised, explore, interface, minimising_work};
use super::{About, Applies, Context, Moving, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Exploration, Problem};
use crate::compile::Walk;
use crate::eval::Result;
use crate::monitor::Meter;
use crate::reduce::symmetry::{Generators, NodeAction, NodeOrbits, Representatives, ValueSet};
use crate::tuning::{
    LARGE_GROUP_ORDER, LEAST_GROUP_ORDER, SYMMETRY_PATIENCE, TABULATING_BEFORE_READING,
    TABULATING_BESIDE_MOVERS, TRIAL_SHARE,
};

#[derive(Default)]
pub(super) struct Symmetry {
    proofs: Option<Proofs>,
    /// Whether the specification allows calls or returns to be moved. This is asked only of a symmetric network's.
    has_interface: Option<bool>,
    /// The version of the specification that `attempt` is for.
    version: u32,
    attempt: Attempt,
}

/// All that must be done again if the specification's nodes are renumbered.
#[derive(Default)]
struct Attempt {
    /// The work on the specification so far.
    normalising: u64,
    nodes: Option<Nodes>,
    /// Whether its text has been read. If there are sets and no nodes, that has proved them.
    is_read: bool,
    /// Whether it was its network that proved them.
    is_network_symmetric: bool,
    sets: Vec<ValueSet>,
    /// What is searched, unless that is the network itself.
    minimised: Option<Minimised>,
    search: Option<Exploration>,
}

impl Technique for Symmetry {
    fn about(&self) -> About {
        About { name: "symmetry", forced_by: &[Reduce::Symmetry], schedule: Schedule::Turns(TRIAL_SHARE) }
    }

    fn simplify(&mut self, problem: &mut Problem) -> Result<bool> {
        obstacles::note(problem, "the check ended before its components were tabulated");
        Ok(false)
    }

    fn applies(&mut self, context: &Context) -> Applies {
        context.plain.system.complete().map_or(Applies::NotYet, |_| Applies::Yes)
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        loop {
            if std::mem::replace(&mut self.version, context.problem.specification.version()) != self.version {
                (self.attempt, context.moving) = (Attempt::default(), context.moving.min(Moving::Alone));
            }
            let Some(search) = &mut self.attempt.search else {
                if !self.prepare(context, meter)? {
                    return Ok(None);
                }
                continue;
            };
            if self.attempt.minimised.as_ref().is_some_and(Minimised::has_callers) {
                context.moving = Moving::WithSymmetry;
            }
            let problem = &mut *context.problem;
            if let Some(answer) = search.advance_within(problem, meter)?
                && self.version == problem.specification.version()
            {
                problem.symmetry.sets = obstacles::named(problem, &self.attempt.sets);
                return Ok(Some((answer, Name::Symmetry)));
            }
        }
    }

    fn lift(&self, _: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        self.attempt.minimised.as_ref().map_or_else(|| Ok(walk.clone()), |it| it.lift(walk, meter))
    }

    fn standing(&self, context: &Context) -> Standing {
        let Attempt { normalising, nodes, sets, search, .. } = &self.attempt;
        // A specification may be infinite, and a search that needs only a part of it must not wait for ever.
        let is_hopeful = nodes.is_some() || !sets.is_empty() || *normalising < patience(context.problem);
        // A hint must not hold up a shallow counterexample while such a specification is tabulated.
        let is_near = nodes.is_some() || !sets.is_empty() || !self.attempt.is_read;
        match &self.proofs {
            _ if context.problem.assertion.symmetry.is_some() && is_near && search.is_none() => {
                Standing::Asked
            }
            _ if search.is_some() && order(sets) >= LARGE_GROUP_ORDER => Standing::FarAhead,
            // It is about to be stacked on that search, or has been.
            Some(proofs) if context.moving != Moving::None && is_hopeful && proofs.is_promising() => {
                Standing::FarAhead
            }
            proofs => Standing::ahead_if(is_hopeful && proofs.as_ref().is_some_and(Proofs::is_promising)),
        }
    }

    fn next_step(&self, context: &Context) -> Option<u64> {
        let (network, Attempt { normalising, sets, search, .. }) =
            (context.plain.system.complete()?, &self.attempt);
        Some(match search {
            Some(search) => search.next_work(),
            None if self.proofs.is_none() => proofs::first_work(network) as u64,
            None if sets.is_empty() => normalising / 4,
            None => minimising_work(self.attempt.minimised.as_ref().map_or(network, |it| it.network())),
        })
    }
}

impl Symmetry {
    /// Takes the next step towards a search, and says whether there may be one.
    fn prepare(&mut self, context: &mut Context, meter: &mut Meter) -> Result<bool> {
        let (is_forced, system, problem) =
            (context.is_forced(), &context.plain.system, &mut *context.problem);
        let is_asked_for = is_forced || problem.assertion.symmetry.is_some();
        let proofs = match (&mut self.proofs, system.complete()) {
            (Some(proofs), _) => proofs,
            // Chasing takes τ rules in a fixed order, which a swap does not keep.
            (_, Some(network)) if network.is_chased() => {
                obstacles::note(
                    problem,
                    "the process has a large chase, whose choices follow the order of values",
                );
                return Ok(false);
            }
            (none, Some(network)) => none.insert(Proofs::new(problem, network, system.controls(), meter)?),
            (_, None) => return Ok(false),
        };
        let attempt = &mut self.attempt;
        if !attempt.sets.is_empty() {
            attempt.search = attempt.start(problem, proofs, is_forced, meter)?;
            let has_callers = attempt.minimised.as_ref().is_some_and(Minimised::has_callers);
            return Ok(attempt.search.is_some()
                && (is_asked_for || has_callers || order(&attempt.sets) >= LEAST_GROUP_ORDER));
        }
        let mut sets = proofs.sets(problem, attempt.nodes.as_mut(), meter)?;
        if !is_forced && !sets.is_empty() && self.has_interface.is_none() {
            self.has_interface = Some(interface(problem, meter)?.is_some());
        }
        // A search that moves calls has few moves and each is costly, so even one swap pays for itself.
        let is_moving = self.has_interface == Some(true);
        let least = if is_asked_for || is_moving { 2.0 } else { LEAST_GROUP_ORDER };
        let mut is_proved = attempt.nodes.is_some();
        let tabulating = if is_moving { TABULATING_BESIDE_MOVERS } else { TABULATING_BEFORE_READING };
        let turn = tabulating / problem.compiler.haste().pow(2);
        let is_large = attempt.normalising >= turn;
        if is_large && !is_proved && !std::mem::replace(&mut attempt.is_read, true) {
            let (enough, mut proved) = (least.max(order(&sets).sqrt()), nodes::independent(problem, &sets));
            // Whole orbits are affordable where moving calls leaves most nodes unneeded.
            if order(&proved) < enough && is_moving {
                proved = nodes::of_network(problem, &sets, meter)?;
                attempt.is_network_symmetric = order(&proved) >= enough;
            }
            if order(&proved) >= enough {
                (is_proved, sets) = (true, proved);
            }
        }
        let is_worthwhile = order(&sets) >= least;
        if is_proved || !is_worthwhile {
            obstacles::explain(problem, system, (proofs, attempt.nodes.as_mut()), &sets, meter)?;
            attempt.sets = sets;
            return Ok(is_worthwhile);
        }
        obstacles::note(
            problem,
            "the specification is too large to tabulate, and its text does not show a symmetry",
        );
        if is_forced && attempt.normalising > patience(problem) {
            return Ok(false);
        }
        let before = meter.spent();
        let normalised =
            meter.within(turn.max(attempt.normalising), |meter| nodes::normalise(problem, meter));
        attempt.normalising += meter.spent() - before;
        normalised?;
        (attempt.nodes, self.version) = (Nodes::new(problem, meter)?, problem.specification.version());
        Ok(attempt.nodes.is_some())
    }
}

fn patience(problem: &Problem) -> u64 {
    SYMMETRY_PATIENCE / problem.compiler.haste().pow(2)
}

/// The number of permutations of some sets.
fn order(sets: &[ValueSet]) -> f64 {
    sets.iter().flat_map(|set| 1..=set.values.len()).map(|factor| factor as f64).product()
}

impl Attempt {
    /// There is no search if the tables are too large to pack.
    fn start(
        &mut self,
        problem: &mut Problem,
        proofs: &Proofs,
        is_alone: bool,
        meter: &mut Meter,
    ) -> Result<Option<Exploration>> {
        let minimised = if is_alone { None } else { self.start_minimised(problem, proofs, meter)? };
        self.minimised = self.minimised.take().filter(|_| minimised.is_some());
        let (mut search, automorphisms) = match minimised {
            Some(minimised) => minimised,
            None => match explore(problem, &proofs.network)? {
                Some(search) => (search, proofs.automorphisms(&self.sets)),
                None => return Ok(None),
            },
        };
        let action = match &self.nodes {
            Some(nodes) => nodes.action(&self.sets),
            None => NodeAction::Orbits(Box::new(NodeOrbits::new(&self.sets, self.is_network_symmetric))),
        };
        let network = self.minimised.as_ref().map_or(&proofs.network, Minimised::network);
        let representatives =
            Representatives::new(network, &search.system.generator.layout, automorphisms, action, meter)?;
        search.reductions.canonicalisers.push(Box::new(Permuting::new(representatives, problem)));
        Ok(Some(search))
    }

    /// A search of the network with its leaves minimised, and the automorphisms of that, if it gains anything.
    fn start_minimised(
        &mut self,
        problem: &mut Problem,
        proofs: &Proofs,
        meter: &mut Meter,
    ) -> Result<Option<(Exploration, Vec<Generators>)>> {
        let minimised = match &mut self.minimised {
            Some(minimised) => minimised,
            none => match interface(problem, meter)? {
                None if proofs.network.priority.is_some() => return Ok(None),
                interface => none.insert(Minimised::new(problem, &proofs.network, interface, meter)?),
            },
        };
        minimised.prepare(meter)?;
        let Some(search) = minimised.search(problem, meter)? else { return Ok(None) };
        Ok(proofs.automorphisms_of_minimised(minimised, &self.sets, meter)?.map(|proved| (search, proved)))
    }
}
