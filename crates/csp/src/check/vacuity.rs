//! Looks for a reason why a check that has passed says little. A warning is given only once it is proved, and the
//! proof is dropped when it would cost more than a small share of the check.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Event;
use super::explain::{Names, order};
use super::exploration::Problem;
use super::specification::Claim;
use crate::compile::{Extent, Numbering, System};
use crate::eval::{Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::After;
use crate::search::Any;
use crate::syntax::{Builtin, Expr, ExprId};
use crate::tuning::{COMPILER_WORK, VACUITY_DIVISOR, VACUITY_STATE_WORK, VACUITY_WORK};

/// Why a pass says less than it seems to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The specification waits at its start for one of these events, and the process never performs any.
    NeverPerforms(Vec<Event>),
    /// The process has no stable state, so it has no stable failures.
    NeverStable,
    /// The specification can diverge before any event, so everything refines it.
    SpecificationDiverges,
    /// The specification allows every event of the script and every refusal, so only termination can break it.
    SpecificationAllowsAll,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 6;
        match self {
            Self::NeverPerforms(events) => {
                write!(f, "the process performs none of the events that the specification waits for: ")?;
                write!(f, "{}", events.iter().take(SHOWN).join(", "))?;
                if events.len() > SHOWN { write!(f, " and {} more", events.len() - SHOWN) } else { Ok(()) }
            }
            Self::NeverStable => f.write_str("the process has no stable state, so no refusal was checked"),
            Self::SpecificationAllowsAll => f.write_str(
                "the specification allows every event at all times, so only termination could break it",
            ),
            Self::SpecificationDiverges => {
                f.write_str("the specification diverges at once, so it allows everything")
            }
        }
    }
}

/// The warnings for a claim that has been proved with this much work by the compiler.
pub(super) fn warnings(
    problem: &mut Problem,
    names: &mut Names,
    process: TermId,
    compiled: u64,
) -> Result<Vec<Warning>> {
    let Problem { compiler, specification, mode, counts, options, script, .. } = problem;
    let is_refinement = matches!(specification.claim, Claim::Refines(_));
    let Some((_, start)) = specification.expanded(0).find(|&(id, _)| id == StateId::INITIAL) else {
        return Ok(Vec::new());
    };
    if is_refinement && start.chaotic {
        return Ok(vec![Warning::SpecificationDiverges]);
    }
    if let Claim::Within(_, allowed) = specification.claim
        && !mode.model.sees_divergence()
        && let Some(all) = (0..script.expr_count())
            .map(ExprId::new)
            .find(|&it| matches!(script[it], Expr::Builtin(Builtin::Events)))
        && compiler.evaluator.event_set(script, all)? == allowed
    {
        return Ok(vec![Warning::SpecificationAllowsAll]);
    }
    // An event that leaves every node as it is says nothing to the specification.
    let is_free = |event| {
        let mut nodes = specification.expanded(0);
        specification.is_complete() && nodes.all(|(id, node)| node.after(id, event) == After::Node(id))
    };
    let free: FxHashSet<_> =
        start.afters.iter().map(|after| after.event).filter(|&event| is_free(event)).collect();
    let moves_on = |event| start.after(StateId::INITIAL, event) != After::Node(StateId::INITIAL);
    let initials = start.afters.iter().map(|after| after.event);
    let mut awaited = initials.filter(|&event| is_refinement && moves_on(event)).collect_vec();
    let mut is_unstable = mode.model.sees_refusals()
        && !mode.model.sees_divergence()
        && (is_refinement || specification.claim == Claim::DeadlockFree);
    // Making the network again costs at most what the compiler has done so far.
    let allowance = VACUITY_WORK + counts.transitions / VACUITY_DIVISOR;
    let Some(allowance) = allowance.checked_sub(compiled * COMPILER_WORK) else { return Ok(Vec::new()) };
    if awaited.is_empty() && !is_unstable {
        return Ok(Vec::new());
    }
    let system = System::new(compiler, process, *mode, Extent::UNIT)?;
    if system.complete().is_none() {
        return Ok(Vec::new());
    }
    let (generator, mut moves, mut states) = (&system.generator, compiler.moves(), Numbering::default());
    let (width, mut work, mut next) = (Any(generator.layout.words), 0, 0);
    states.number(width, &vec![0; width.0]);
    while next < states.len() {
        if (awaited.is_empty() && !is_unstable) || work > allowance || options.limits.interrupted() {
            return Ok(Vec::new());
        }
        let state = states.state(width, StateId::new(next));
        moves.set_len(0);
        generator.expand_apart(state, &mut moves);
        moves.check()?;
        let events = || moves.labels(0).iter().map(|&rule| generator.events[rule as usize]);
        // A state with a τ can be stable, if a labelled leaf may refuse that.
        let can_be_stable =
            generator.poor_offer(width, state, (moves.labels(0), &moves), |_| false).is_some();
        // A process that can terminate can refuse everything else, whether it is stable or not.
        is_unstable &= !can_be_stable && !events().contains(&EventId::TICK);
        if events().any(|event| event != EventId::TAU && !free.contains(&event)) {
            awaited.clear();
        }
        states.number_all(width, moves.targets(width, 0), drop);
        (work, next) = (work + (1 + moves.len() as u64) * VACUITY_STATE_WORK, next + 1);
    }
    awaited.sort_by(|&a, &b| order(&compiler.evaluator, a, b));
    let awaited = awaited.into_iter().map(|event| names.event(&compiler.evaluator, event)).collect_vec();
    let idle = (!awaited.is_empty()).then_some(Warning::NeverPerforms(awaited));
    Ok(idle.into_iter().chain(is_unstable.then_some(Warning::NeverStable)).collect())
}
