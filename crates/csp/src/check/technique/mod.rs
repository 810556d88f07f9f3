//! The ways to decide a check other than plain search. Each is one file and one line in [`all`]. The portfolio runs
//! them through [`Technique`], whether the user forces one or leaves the choice open.

mod ahead;
mod antichain;
mod beam;
mod compose;
mod confluence;
mod depth_first;
mod minimised;
mod movers;
mod preparation;
mod residue;
mod stubborn;
mod symbolic;
mod symmetry;

use self::preparation::Prepared;
use super::exploration::{Answer, Exploration, Problem};
use super::{Reduce, Technique as Name};
use crate::compile::Walk;
use crate::eval::Result;
use crate::monitor::Meter;
use crate::tuning::{SHORT_OPENING, VAST_BREADTH};

/// Every technique. Of two whose turns are due together, the earlier goes first.
pub(super) fn all() -> Vec<Box<dyn Technique>> {
    vec![
        Box::<movers::CallsAndReturns>::default(),
        Box::<symmetry::Symmetry>::default(),
        Box::<preparation::Preparation>::default(),
        Box::<depth_first::DepthFirst>::default(),
        Box::<beam::Guided>::default(),
        Box::<confluence::Confluence>::default(),
        Box::<residue::SmallestResidue>::default(),
        Box::<compose::Merging>::default(),
        Box::<symbolic::Saturation>::default(),
        Box::<stubborn::StubbornSets>::default(),
        Box::<antichain::Antichain>::default(),
    ]
}

/// One attempt at a check, which can be run for a while and then set aside.
pub(super) trait Technique {
    fn about(&self) -> About;

    /// Before any search starts, it may put an easier problem with the same answer in place of this one. It returns
    /// true if it has proved the claim.
    fn simplify(&mut self, _: &mut Problem) -> Result<bool> {
        Ok(false)
    }

    /// Whether it can start. The portfolio asks again for as long as the answer is [`Applies::NotYet`].
    fn applies(&mut self, context: &Context) -> Applies;

    /// Works until it has an answer, or has nothing more to do, or the meter pauses it. An answer comes with the name
    /// that reports give it, and its size is left in the problem's counts.
    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>>;

    /// The walk of the original system that a walk in its answer stands for.
    fn lift(&self, _: &Context, walk: &Walk, _: &mut Meter) -> Result<Walk> {
        Ok(walk.clone())
    }

    /// How it compares with plain search, which sets its share of the work.
    fn standing(&self, _: &Context) -> Standing {
        Standing::Unproven
    }

    /// The work of its next step, if it cannot pause within one.
    fn next_step(&self, _: &Context) -> Option<u64> {
        None
    }
}

/// What the portfolio needs to know about a technique in advance.
pub(super) struct About {
    /// Its name in a [`Profile`](super::Profile).
    pub(super) name: &'static str,
    /// The choices under which it runs, besides [`Reduce::Auto`].
    pub(super) forced_by: &'static [Reduce],
    pub(super) schedule: Schedule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schedule {
    /// It takes turns. While it is unproven, it gets this much work for each hundred of plain search's.
    Turns(u64),
    /// It helps plain search, and runs before each level to which it applies.
    BeforeLevels,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Applies {
    Yes,
    NotYet,
    /// With the reason, for the user.
    No(&'static str),
}

/// How a technique compares with plain search.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    #[default]
    Unproven,
    /// It cannot be compared yet, but soon will be, and is likely to pay.
    Starting,
    /// It searches a smaller network, and so is ahead from the start, but may be just as hopeless.
    Smaller,
    /// The same, where the network has shrunk so much that plain search is unlikely to end.
    FarSmaller,
    Ahead,
    FarAhead,
    /// The script asks for it, so it goes first.
    Asked,
}

impl Standing {
    fn ahead_if(ahead: bool) -> Self {
        if ahead { Self::Ahead } else { Self::Unproven }
    }
}

/// What the techniques of one check share.
pub(super) struct Context<'a, 'p> {
    pub(super) problem: &'a mut Problem<'p>,
    pub(super) plain: &'a mut Exploration,
    /// The network that the reductions work on, or else the answer that they give when asked whether they apply.
    prepared: Result<Prepared, Applies>,
    /// The best search so far that moves the calls of several threads.
    moving: Moving,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Moving {
    #[default]
    None,
    Alone,
    WithSymmetry,
}

/// What a context keeps while its race is set aside.
#[derive(Default)]
pub(super) struct Shared(Option<Result<Prepared, Applies>>, Moving);

impl<'a, 'p> Context<'a, 'p> {
    pub(super) fn new(problem: &'a mut Problem<'p>, plain: &'a mut Exploration, shared: Shared) -> Self {
        Self { problem, plain, prepared: shared.0.unwrap_or(Err(Applies::NotYet)), moving: shared.1 }
    }

    pub(super) fn into_shared(self) -> Shared {
        Shared(Some(self.prepared), self.moving)
    }

    pub(super) fn is_forced(&self) -> bool {
        self.problem.options.reduce != Reduce::Auto
    }

    /// Whether plain search seems sure to need more than so much work: its levels grow fast, and have room to go on so.
    pub(super) fn will_exceed(&self, work: u64) -> bool {
        let haste = self.problem.compiler.haste();
        self.plain.pace.spent >= SHORT_OPENING / haste.pow(2)
            && self.plain.pace.projection() > work
            && self.plain.system.generator.breadth() * haste as f64 > VAST_BREADTH
    }

    /// The answer of a technique that applies as soon as the network has been prepared.
    fn once_prepared(&self) -> Applies {
        self.prepared.as_ref().err().copied().unwrap_or(Applies::Yes)
    }

    /// The prepared network, for a technique that has waited for it.
    fn prepared(&self) -> &Prepared {
        self.prepared.as_ref().ok().expect("the technique waited for the network")
    }

    fn prepared_mut(&mut self) -> (&mut Prepared, &mut Problem<'p>) {
        (self.prepared.as_mut().ok().expect("the technique waited for the network"), self.problem)
    }
}
