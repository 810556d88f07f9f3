//! Works out the events that a prefix offers, and the process that follows each.

use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Code, Op, Pattern, Prefix, Step};
use super::datum::{Data, Datum};
use super::dots::Dots;
use super::expr::Frame;
use super::limits::MAX_MEMBERS;
use super::set::Set;
use super::value::{Value, expected};
use super::{Error, Evaluator, Result, TermId};
use crate::ids::EventId;

pub(super) type Transitions = SmallVec<[(EventId, TermId); 4]>;

/// The transitions of a state so far.
#[derive(Default)]
pub(super) struct Offered {
    pub transitions: Transitions,
    /// Whether the state is being unfolded, so that its targets may be drafts.
    pub has_drafts: bool,
}

/// What is done with each value that some steps give.
type Visit<'a> = &'a mut dyn FnMut(&mut Evaluator, Dots) -> Result<()>;

/// Refuses a state that has too many transitions.
#[inline]
pub(super) fn check_offer(transitions: &Transitions) -> Result<()> {
    if transitions.len() as u64 > MAX_MEMBERS {
        return Err(Error::new(format!("one state offers more than {MAX_MEMBERS} events")));
    }
    Ok(())
}

impl Evaluator {
    pub(super) fn prefix(&mut self, prefix: &Prefix, frame: Frame) -> Result<TermId> {
        let Some(chosen) = prefix.chosen else {
            let mut offered = Offered::default();
            self.add_prefix(prefix, frame, &mut offered)?;
            let offer = self.offer(&mut offered.transitions);
            let timed = prefix.timed.as_ref().filter(|_| !prefix.is_listing);
            return Ok(timed.map_or(offer, |&(tock, _)| self.idle(tock, offer)));
        };
        let mut transitions = Transitions::new();
        let (internal, external) = prefix.steps.split_at(chosen);
        self.walk(internal, &[], Dots::default(), frame, &mut |this, dots| {
            let mut offered = Offered::default();
            this.walk(external, &[], dots, frame, &mut |this, dots| {
                this.add_event(prefix, &dots, frame, &mut offered)
            })?;
            transitions.push((EventId::TAU, this.offer(&mut offered.transitions)));
            Ok(())
        })
        .map_err(|error| error.at(prefix.span))?;
        if transitions.is_empty() {
            return Err(Error::new("a `$` field needs at least one value to choose from").at(prefix.span));
        }
        Ok(self.offer(&mut transitions))
    }

    /// Adds the transitions of a prefix that has no `$` field.
    #[inline]
    pub(super) fn add_prefix(&mut self, prefix: &Prefix, frame: Frame, to: &mut Offered) -> Result<()> {
        let added = match prefix.steps[..] {
            [Step::Output(Code { op: Op::Constant(Value::Data(value)), .. })]
                if let Some(event) = self.known_event(value) =>
            {
                self.add_transition(prefix, (value, event), frame, to)
            }
            _ => self.walk(&prefix.steps, &[], Dots::default(), frame, &mut |this, dots| {
                this.add_event(prefix, &dots, frame, to)
            }),
        };
        added.map_err(|error| error.at(prefix.span))
    }

    pub(super) fn add_event(
        &mut self,
        prefix: &Prefix,
        dots: &Dots,
        frame: Frame,
        to: &mut Offered,
    ) -> Result<()> {
        let value = match dots.items[..] {
            [complete] => complete,
            _ => self.finish(dots)?,
        };
        let event = self.event(value)?;
        self.add_transition(prefix, (value, event), frame, to)
    }

    fn add_transition(
        &mut self,
        prefix: &Prefix,
        (value, event): (Datum, EventId),
        frame: Frame,
        to: &mut Offered,
    ) -> Result<()> {
        let mut target = match to.has_drafts && prefix.timed.is_none() {
            true => self.draft(&prefix.target, frame)?,
            false => self.eval(&prefix.target, frame)?.into_process()?,
        };
        if let Some((tock, delay)) = &prefix.timed {
            let count = match delay {
                Some(delay) => {
                    self.eval(delay, frame).and_then(|it| self.apply(it, &[Value::Data(value)]))?
                }
                None => Value::Int(1),
            };
            let Value::Int(count) = count else { return Err(expected("an integer")) };
            target = self.delay(*tock, count, target);
        }
        to.transitions.push((event, target));
        check_offer(&to.transitions)?;
        self.step()
    }

    /// Visits each value that some steps can make of `dots`, with their variables bound. The sets of the first few inputs
    /// that have one may be given.
    pub(super) fn walk(
        &mut self,
        steps: &[Step],
        mut sets: &[Rc<Set>],
        mut dots: Dots,
        frame: Frame,
        visit: Visit,
    ) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            let rest = &steps[index + 1..];
            let (pattern, values) = match step {
                Step::Output(code) => {
                    let value = self.datum(code, frame)?;
                    self.feed(&mut dots, value)?;
                    continue;
                }
                Step::Filter(constant) => {
                    if !self.allows(&dots, *constant)? {
                        return Ok(());
                    }
                    self.feed(&mut dots, *constant)?;
                    continue;
                }
                Step::Rest(pattern) if !dots.lacks_one() && !dots.is_complete() => {
                    return self.input_rest(pattern, &dots, frame, visit);
                }
                Step::Field(pattern) | Step::Rest(pattern) => (pattern, self.next_field(&dots)?),
                Step::Among(pattern, _) if let Some(set) = sets.split_off_first() => (pattern, set.clone()),
                Step::Among(pattern, set) => (pattern, self.set_code(set, frame)?),
            };
            let values = self.list(&values)?;
            if values.members().is_empty() {
                return self.check_open(&dots);
            }
            return self.deeper(|this| {
                for &value in values.members() {
                    this.step()?;
                    if this.matches(pattern, this.thaw(value), frame)? {
                        let mut longer = dots.clone();
                        this.feed(&mut longer, value)?;
                        if rest.is_empty() {
                            visit(this, longer)
                        } else {
                            this.walk(rest, sets, longer, frame, visit)
                        }?;
                    }
                }
                Ok(())
            });
        }
        visit(self, dots)
    }

    /// Whether the next field can be, or can start with, a constant.
    fn allows(&mut self, dots: &Dots, constant: Datum) -> Result<bool> {
        let values = self.next_field(dots)?;
        Ok(self.is_incomplete(constant) || self.store.contains(&values, constant))
    }

    fn input_rest(&mut self, pattern: &Pattern, dots: &Dots, frame: Frame, visit: Visit) -> Result<()> {
        self.check_completions(dots)?;
        self.complete(dots, &mut Data::new(), &mut |this, complete, added| {
            let value = this.store.join(added);
            if this.matches(pattern, this.thaw(value), frame)? {
                visit(this, complete.clone())
            } else {
                Ok(())
            }
        })
    }
}
