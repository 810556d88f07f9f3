//! A search of one state from each orbit. The proofs and the representatives come from `reduce/symmetry`.
//!
//! The network is tried first, since most have no symmetry and that soon shows. Only then is the specification worked
//! out and tried. Unless symmetry is forced, and so alone, it is stacked on minimised leaves and on confluence. The
//! first gives another network, whose symmetry is proved afresh. The second never moves a state further from a fault
//! or out of a divergence, and nor does a symmetry, so the two can follow each other in any order.

mod nodes;
mod obstacles;
mod proofs;

use std::sync::Arc;

use self::nodes::Nodes;
use self::proofs::Proofs;
use super::confluence::Skipping;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Exploration, Problem};
use crate::check::goal::Goal;
use crate::check::reductions::Canonicaliser;
use crate::compile::{Layout, Network, System, Walk};
use crate::eval::Result;
use crate::monitor::{Meter, Stop};
use crate::reduce::symmetry::{Automorphism, Representatives, ValueSet};
use crate::reduce::{Composer, Observed, Residue};
use crate::search::{Any, Moves};
use crate::tuning::{LEAST_GROUP_ORDER, SYMMETRIC_CONFLUENCE_WORK, SYMMETRY_PATIENCE, TRIAL_SHARE};

#[derive(Default)]
pub(super) struct Symmetry {
    proofs: Option<Proofs>,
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
    sets: Vec<ValueSet>,
    minimising: Option<(Goal, Observed, Composer)>,
    /// What is searched, unless that is the network itself.
    residue: Option<Residue>,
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
                self.attempt = Attempt::default();
            }
            let Some(search) = &mut self.attempt.search else {
                if !self.prepare(context, meter)? {
                    return Ok(None);
                }
                continue;
            };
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
        Ok(match (&self.attempt.minimising, &self.attempt.residue) {
            (Some((_, observed, composer)), Some(residue)) => {
                observed.lift(&composer.lift(residue, walk, meter)?)
            }
            _ => walk.clone(),
        })
    }

    fn standing(&self, context: &Context) -> Standing {
        let Attempt { normalising, nodes, search, .. } = &self.attempt;
        // A specification may be infinite, and the search that needs only a part of it must not wait for ever.
        let is_hopeful = nodes.is_some() || *normalising < SYMMETRY_PATIENCE;
        match &self.proofs {
            _ if context.problem.assertion.symmetry.is_some() && is_hopeful && search.is_none() => {
                Standing::Asked
            }
            proofs => Standing::ahead_if(is_hopeful && proofs.as_ref().is_some_and(Proofs::has_any)),
        }
    }

    fn next_step(&self, context: &Context) -> Option<u64> {
        match &self.proofs {
            Some(_) => Some(self.attempt.search.as_ref()?.next_work()),
            None => context.plain.system.complete().map(|network| proofs::first_work(network) as u64),
        }
    }
}

impl Symmetry {
    /// Takes the next step towards a search, and says whether there may be one.
    fn prepare(&mut self, context: &mut Context, meter: &mut Meter) -> Result<bool> {
        let (is_forced, system, problem) =
            (context.is_forced(), &context.plain.system, &mut *context.problem);
        let least = if is_forced || problem.assertion.symmetry.is_some() { 2.0 } else { LEAST_GROUP_ORDER };
        let proofs = match (&mut self.proofs, system.complete()) {
            (Some(proofs), _) => proofs,
            // Chasing takes τ rules in a fixed order, which a swap does not keep.
            (_, Some(Network { priority: Some(priority), .. })) if !priority.chased.is_empty() => {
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
        if attempt.sets.is_empty() {
            let sets = proofs.sets(problem, attempt.nodes.as_mut(), meter)?;
            let is_worthwhile = order(&sets) >= least;
            if attempt.nodes.is_some() || !is_worthwhile {
                obstacles::explain(problem, system, (proofs, attempt.nodes.as_mut()), &sets, meter)?;
                attempt.sets = sets;
                return Ok(is_worthwhile);
            }
            obstacles::note(problem, "the specification is too large to tabulate");
            if is_forced && attempt.normalising > SYMMETRY_PATIENCE {
                return Ok(false);
            }
            let before = meter.spent();
            let normalised = meter.within(SYMMETRY_PATIENCE / 8, |meter| nodes::normalise(problem, meter));
            attempt.normalising += meter.spent() - before;
            normalised?;
            (attempt.nodes, self.version) = (Nodes::new(problem, meter)?, problem.specification.version());
            return Ok(attempt.nodes.is_some());
        }
        attempt.search = attempt.start(problem, proofs, is_forced, meter)?;
        Ok(attempt.search.is_some())
    }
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
        let (mut network, mut automorphisms) = (proofs.network.clone(), proofs.automorphisms(&self.sets));
        let mut model = problem.specification.model;
        if !is_alone && network.priority.is_none() {
            let (goal, _, composer) = match &mut self.minimising {
                Some(minimising) => minimising,
                none => {
                    let goal = Goal::new(&problem.specification, &network);
                    let observed = Observed::new(&network, |event| goal.shown(event), meter)?;
                    let composer = Composer::new(&observed.network, goal.model);
                    none.insert((goal, observed, composer))
                }
            };
            composer.minimise_apart(meter)?;
            let residue = composer.residue();
            if let Some(proved) =
                proofs.automorphisms_of_minimised(&residue.network, goal, &self.sets, meter)?
            {
                (network, automorphisms, model) = (residue.network.clone(), proved, goal.model);
                self.residue = Some(residue);
            }
        }
        let Ok(system) = System::of_network(Network::clone(&network), problem.specification.extent()) else {
            return Ok(None);
        };
        let mut search = Exploration::new(problem, system)?;
        search.seeks_divergence = model.sees_divergence();
        let generator = &search.system.generator;
        if self.residue.is_some() {
            let own = &mut problem.meter(SYMMETRIC_CONFLUENCE_WORK);
            match Skipping::new(&network, generator, own) {
                Ok(Some((skipping, _))) => search.reductions.canonicalisers.push(Box::new(skipping)),
                Err(error) if !error.is_pause() => return Err(error),
                _ => {}
            }
            meter.charge(own.spent() as usize)?;
        }
        let nodes = self.nodes.as_ref().ok_or_else(|| Stop::bug("symmetry was used before it was proved"))?;
        let nodes = nodes.action(&self.sets);
        let representatives = Representatives::new(&network, &generator.layout, automorphisms, nodes, meter)?;
        search.reductions.canonicalisers.push(Box::new(representatives));
        Ok(Some(search))
    }
}

impl Canonicaliser for Representatives {
    fn name(&self) -> Name {
        Name::Symmetry
    }

    fn canonicalise(&self, width: Any, moves: &mut Moves, from: usize) {
        self.replace(moves.iter_mut(width, from).map(|(_, target)| target));
    }

    fn retrace(&self, _: u32, target: &mut [u64], _: &mut dyn FnMut(u32, &[u64])) {
        self.replace([target].into_iter());
    }

    fn automorphisms(&self, target: &[u64]) -> Vec<Arc<Automorphism>> {
        self.route(target)
    }

    fn work_per_move(&self) -> u64 {
        self.work()
    }

    fn repack(&mut self, _: &Network, layout: &Layout) -> Result<()> {
        self.pack_by(layout.clone());
        Ok(())
    }
}
