//! One technique's account: the work that it has had, and the share that it gets beside plain search.

use std::time::Duration;

use crate::check::exploration::{Answer, Problem};
use crate::check::technique::{About, Applies, Context, Schedule, Standing, Technique};
use crate::check::{Phase, Technique as Name, Trial};
use crate::clock::Instant;
use crate::eval::Result;
use crate::tuning::{
    BEHIND_LONG_LEAD, BESIDE_LEADER, BESIDE_VAST_RESIDUE, EARLY_FACTOR, EARLY_WORK, LEAD_SHARE, LEAST_TURN,
    LONG_LEAD_SHARE, PATIENCE, RESIDUE_BESIDE_LEADER, STARTING_SHARE,
};

pub(super) struct Entrant {
    /// This is dropped when it has nothing more to do, which frees its memory.
    technique: Option<Box<dyn Technique>>,
    pub(super) about: About,
    /// Its last answer, once it has been asked.
    applies: Option<Applies>,
    pub(super) spent: u64,
    pub(super) time: Duration,
    /// The work of its next turn, unless it says what its next step costs.
    turn: u64,
    has_decided: bool,
}

/// The best standing among the entrants, which bears on the shares of the rest.
#[derive(Clone, Copy)]
pub(super) struct Field(pub(super) Standing);

impl Field {
    pub(super) fn of(entrants: &[Entrant], context: &Context) -> Self {
        let standings = entrants.iter().filter_map(|entrant| Some(entrant.running()?.standing(context)));
        Self(standings.max().unwrap_or_default())
    }
}

impl Entrant {
    pub(super) fn new(technique: Box<dyn Technique>) -> Self {
        let (about, technique, time) = (technique.about(), Some(technique), Duration::ZERO);
        Self { technique, about, applies: None, spent: 0, time, turn: LEAST_TURN, has_decided: false }
    }

    pub(super) fn simplify(&mut self, problem: &mut Problem) -> Result<bool> {
        self.technique.as_mut().map_or(Ok(false), |technique| technique.simplify(problem))
    }

    /// Starts giving it turns, if it takes turns and has come to apply.
    pub(super) fn admit(&mut self, context: &Context) {
        if self.about.schedule != Schedule::BeforeLevels
            && matches!(self.applies, None | Some(Applies::NotYet))
        {
            self.applies = self.technique.as_mut().map(|technique| technique.applies(context));
        }
    }

    fn running(&self) -> Option<&dyn Technique> {
        self.technique.as_deref().filter(|_| self.applies == Some(Applies::Yes))
    }

    fn next_turn(&self, context: &Context) -> u64 {
        self.running().and_then(|technique| technique.next_step(context)).unwrap_or(self.turn).max(LEAST_TURN)
    }

    /// The work that plain search must have done for this entrant to have earned its next turn.
    pub(super) fn due(&self, Field(best): Field, context: &Context) -> Option<u64> {
        let Schedule::Turns(trial) = self.about.schedule else { return None };
        let standing = self.running()?.standing(context);
        let share = match standing {
            Standing::Asked => return Some(0),
            Standing::FarAhead => LONG_LEAD_SHARE,
            Standing::Smaller | Standing::FarSmaller if best >= Standing::Ahead => RESIDUE_BESIDE_LEADER,
            Standing::Ahead if best == Standing::FarAhead => BEHIND_LONG_LEAD,
            Standing::Smaller | Standing::FarSmaller | Standing::Ahead => LEAD_SHARE,
            Standing::Starting if best > Standing::Starting => STARTING_SHARE * BESIDE_LEADER,
            Standing::Starting => STARTING_SHARE,
            Standing::Unproven => match best {
                Standing::Ahead | Standing::FarAhead => trial * BESIDE_LEADER,
                Standing::Smaller if self.spent < PATIENCE => trial * BESIDE_LEADER,
                Standing::FarSmaller if self.spent < PATIENCE => trial * BESIDE_VAST_RESIDUE,
                _ => trial,
            },
        };
        let work = self.spent.saturating_add(self.next_turn(context));
        let early = if standing == Standing::Unproven { work.min(trial * EARLY_WORK) } else { 0 };
        let early_share = share * EARLY_FACTOR;
        Some((early / early_share + (work - early) / share).saturating_mul(100))
    }

    /// Runs it for one turn. The walks of an answer are those of the original system.
    pub(super) fn take_turn(&mut self, context: &mut Context) -> Result<Option<(Answer, Name)>> {
        let (turn, spent) = (self.next_turn(context), self.spent);
        match self.advance(context, turn) {
            Ok(None) => self.technique = None,
            Err(error)
                if error.is_pause()
                    && !context.problem.specification.awaits_restart()
                    && !context.problem.compiler.is_overdue() =>
            {
                // A step that did not fit into its turn gets a longer one.
                let longer = if self.spent - spent < turn / 2 { turn.saturating_mul(2) } else { 0 };
                self.turn = longer.max(self.spent / 4);
            }
            ended => return ended,
        }
        Ok(None)
    }

    /// Runs a helper of plain search before a level, if it applies to that.
    pub(super) fn help(&mut self, context: &mut Context) -> Result<()> {
        self.applies = self.technique.as_mut().map(|technique| technique.applies(context));
        if self.running().is_some() { self.advance(context, u64::MAX).map(drop) } else { Ok(()) }
    }

    fn advance(&mut self, context: &mut Context, work: u64) -> Result<Option<(Answer, Name)>> {
        let Some(technique) = &mut self.technique else { return Ok(None) };
        let (start, outer) = (Instant::now(), context.problem.recorder.enter(Phase::Reducing));
        let meter = &mut context.problem.meter(work);
        let mut advanced = technique.advance(context, meter);
        if let Ok(Some((Answer::Refuted(walks), _))) = &mut advanced {
            meter.allow(u64::MAX);
            *walks = walks.iter().map(|walk| technique.lift(context, walk, meter)).collect::<Result<_>>()?;
        }
        self.has_decided = matches!(advanced, Ok(Some(_)));
        (self.spent, self.time) = (self.spent.saturating_add(meter.spent()), self.time + start.elapsed());
        context.problem.recorder.enter(outer);
        advanced
    }

    pub(super) fn describe_standing(&self, context: &Context) -> &'static str {
        match self.running().map(|technique| technique.standing(context)).unwrap_or_default() {
            Standing::Unproven => "on a small share of the work",
            Standing::Starting => "on a large share of the work, as it had only just started",
            Standing::Smaller | Standing::FarSmaller => {
                "on a large share of the work, as its network was smaller"
            }
            Standing::Ahead => "on a large share of the work, as it was ahead of plain search",
            Standing::Asked => "on all the work, as the script asked for it",
            Standing::FarAhead => "on nearly all the work, as it was far ahead of plain search",
        }
    }

    /// What came of it, unless the check ended before it was considered.
    pub(super) fn trial(&self, context: &Context) -> Option<Trial> {
        let result = match self.applies? {
            _ if self.has_decided => "decided".into(),
            _ if self.technique.is_none() => "finished, with no verdict of its own".into(),
            _ if self.about.schedule == Schedule::BeforeLevels && self.spent > 0 => {
                "ran within plain search".into()
            }
            Applies::No(reason) => format!("does not apply: {reason}"),
            Applies::Yes if self.spent > 0 => format!("unfinished, {}", self.describe_standing(context)),
            Applies::Yes | Applies::NotYet => "not started".into(),
        };
        Some(Trial { name: self.about.name, work: self.spent, time: self.time, result })
    }
}
