//! Saturation of a decision diagram of the prepared network. The diagrams are in `reduce/symbolic`.
//!
//! Once the specification is complete, the search needs nothing but plain data. Its turns are then worked out ahead on
//! a thread of their own, and each counts only when the portfolio gives it, so no result depends on that thread.

use std::sync::Arc;

use itertools::Itertools;

use super::ahead::Ahead;
use super::preparation::Prepared;
use super::{About, Applies, Context, Name, Schedule, Standing, Technique};
use crate::check::exploration::{Answer, Problem};
use crate::check::node::{Demand, Node};
use crate::check::{Counts, Options, Reduce};
use crate::compile::{Network, Walk};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::After;
use crate::monitor::{Meter, Stop};
use crate::reduce::{Ending, Observer, Symbolic, View};
use crate::tuning::{
    COMPARING_WORK, COMPILER_WORK, LEAST_TURN, SYMBOLIC_AHEAD, SYMBOLIC_FAR_AHEAD, SYMBOLIC_SHARE,
    SYMBOLIC_STILL_AHEAD, TURN_DIVISOR, TURNS_AHEAD, VAST_GAIN,
};

#[derive(Default)]
pub(super) struct Saturation {
    /// The search while it still asks for nodes, and the version of the specification whose nodes it knows.
    search: Option<(Symbolic, u32)>,
    /// The rest of its turns, once the specification is complete.
    turns: Option<Ahead<Turn>>,
    /// How many times faster than plain search it has been finding states.
    lead: f64,
    /// Whether it has ever been ahead. Its lead goes up and down, and a dip must not starve it.
    has_led: bool,
    /// Whether it has settled on one order, so that its lead can be trusted.
    has_order: bool,
    spent: u64,
}

/// What a search has come to after a turn.
struct Turn {
    ending: Result<Ending>,
    work: u64,
    states: f64,
    rate: f64,
    is_comparing: bool,
}

impl Turn {
    fn take(symbolic: &mut Symbolic, observer: &mut impl Observer, meter: &mut Meter) -> Self {
        let ending = symbolic.run(observer, meter);
        Self {
            ending,
            work: meter.spent(),
            states: symbolic.states(),
            rate: symbolic.rate(),
            is_comparing: symbolic.is_comparing(),
        }
    }

    /// The work of a turn that is worked out ahead, after so much work in earlier ones.
    fn length(spent: u64) -> u64 {
        (spent / TURN_DIVISOR).max(LEAST_TURN)
    }

    /// The turns of a search against a complete specification, after so much work.
    fn ahead(mut symbolic: Symbolic, mut nodes: Nodes, spent: u64, options: &Options) -> Ahead<Self> {
        let lead = if options.threads > 1 { TURNS_AHEAD } else { 0 };
        Ahead::new(lead, Arc::clone(&options.monitor), |monitor| {
            let mut spent = Some(spent);
            std::iter::from_fn(move || {
                let meter = &mut Meter::new(Arc::clone(&monitor));
                meter.allow(Self::length(spent?));
                let turn = Self::take(&mut symbolic, &mut nodes, meter);
                let goes_on = turn.ending.as_ref().is_err_and(|error| error.is_pause());
                spent = spent.filter(|_| goes_on).map(|spent| spent + turn.work);
                Some(turn)
            })
        })
    }
}

impl Saturation {
    fn next_turn(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Turn> {
        if let Some(turns) = &mut self.turns {
            let turn = turns.next().ok_or_else(|| Stop::bug("a search went on after its end"))?;
            meter.charge(turn.work as usize)?;
            return Ok(turn);
        }
        let (prepared, problem) = context.prepared_mut();
        let compiled = problem.compiler.work();
        problem.specification.keep_up(problem.compiler, meter.remaining() / COMPILER_WORK / 2)?;
        meter.charge(((problem.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
        let (version, network) = (problem.specification.version(), &prepared.first.network);
        let nodes = problem.specification.is_complete().then(|| Nodes::new(problem, network));
        let mut symbolic = match self.search.take() {
            Some((symbolic, known)) if known == version => symbolic,
            _ => {
                self.has_order = false;
                let inert = nodes.as_ref().map(|nodes| nodes.inert(network)).unwrap_or_default();
                Symbolic::new(network.clone(), prepared.model.sees_divergence(), inert)
            }
        };
        if let Some(nodes) = nodes {
            self.turns = Some(Turn::ahead(symbolic, nodes, self.spent, problem.options));
            return self.next_turn(context, meter);
        }
        let turn = Turn::take(&mut symbolic, problem, meter);
        self.search = Some((symbolic, version));
        Ok(turn)
    }
}

impl Technique for Saturation {
    fn about(&self) -> About {
        let schedule = Schedule::Turns(SYMBOLIC_SHARE);
        About { name: "decision diagrams", forced_by: &[Reduce::Symbolic], schedule }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        if context.problem.specification.sees_past_refusals() {
            return Applies::No("the model sees refusals before the end of a trace");
        }
        match &context.prepared {
            Ok(Prepared { first, model, .. }) => {
                Symbolic::obstacle(&first.network, model.sees_divergence()).map_or(Applies::Yes, Applies::No)
            }
            Err(applies) => *applies,
        }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        let Turn { ending, states, rate, is_comparing, .. } = self.next_turn(context, meter)?;
        if ending.is_err() {
            self.spent += meter.spent();
            self.has_order = !is_comparing;
            self.lead = rate / context.plain.pace.rate();
            self.has_led |= self.lead >= SYMBOLIC_AHEAD;
        }
        let answer = match ending? {
            Ending::Holds => Answer::Holds,
            Ending::Refuted(walk) => Answer::Refuted(vec![walk]),
            Ending::Undecided => return Ok(None),
        };
        context.problem.counts = Counts { states: states as u64, ..Counts::default() };
        Ok(Some((answer, Name::Symbolic)))
    }

    fn lift(&self, context: &Context, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        context.prepared().lift(&context.prepared().first, walk, meter)
    }

    fn standing(&self, context: &Context) -> Standing {
        let is_hopeful = self.has_led || context.prepared().composer.gain() > VAST_GAIN;
        match self.lead {
            SYMBOLIC_FAR_AHEAD.. => Standing::FarAhead,
            SYMBOLIC_AHEAD.. => Standing::Ahead,
            SYMBOLIC_STILL_AHEAD.. if is_hopeful => Standing::Ahead,
            _ if self.has_order || self.spent > COMPARING_WORK => Standing::Unproven,
            _ => Standing::Starting,
        }
    }

    fn next_step(&self, _: &Context) -> Option<u64> {
        self.turns.as_ref().map(|_| Turn::length(self.spent))
    }
}

impl Observer for Problem<'_> {
    fn view(&mut self, id: StateId, events: &[EventId], meter: &mut Meter) -> Result<Option<View>> {
        // This is charged first, so that a turn also ends if it is the specification that keeps pausing.
        meter.charge(1 + events.len())?;
        let compiled = self.compiler.work();
        let node = Arc::clone(self.specification.node(self.compiler, id)?);
        meter.spend(((self.compiler.work() - compiled) * COMPILER_WORK) as usize)?;
        Ok((!is_end(self, id, &node, events)).then(|| view(id, &node, events)))
    }
}

/// The nodes of a complete specification, but for those past which a network cannot go wrong.
struct Nodes(Vec<Option<Arc<Node>>>);

impl Nodes {
    fn new(problem: &Problem, network: &Network) -> Self {
        let events = events(network);
        let mut nodes = vec![None; problem.specification.extent().values];
        for (id, node) in problem.specification.expanded(0) {
            nodes[id.index()] = (!is_end(problem, id, node, &events)).then(|| Arc::clone(node));
        }
        Self(nodes)
    }

    /// The events of a network that every node allows, and that move none.
    fn inert(&self, network: &Network) -> Vec<EventId> {
        let nodes = || (0..).map(StateId).zip(&self.0).filter_map(|(id, node)| Some((id, node.as_ref()?)));
        let is_inert = |&event: &EventId| nodes().all(|(id, node)| node.after(id, event) == After::Node(id));
        events(network).into_iter().filter(is_inert).collect()
    }
}

/// The events of a network, ascending.
fn events(network: &Network) -> Vec<EventId> {
    network.moving_rules().iter().map(|rule| rule.event).sorted_unstable().dedup().collect()
}

impl Observer for Nodes {
    fn view(&mut self, id: StateId, events: &[EventId], meter: &mut Meter) -> Result<Option<View>> {
        meter.spend(1 + events.len())?;
        Ok(self.0[id.index()].as_ref().map(|node| view(id, node, events)))
    }
}

fn is_end(problem: &Problem, id: StateId, node: &Node, events: &[EventId]) -> bool {
    node.chaotic || problem.specification.is_lax(id, node, events)
}

fn view(id: StateId, node: &Node, events: &[EventId]) -> View {
    let acceptances = match &node.demand {
        Demand::Nothing => None,
        Demand::AnyEvent => Some(events.iter().map(|&event| [event].into()).collect()),
        Demand::OneOf(sets) => Some(sets.to_vec()),
    };
    let is_faulty = node.after(id, EventId::TAU) == After::Forbidden;
    View { afters: events.iter().map(|&event| node.after(id, event)).collect(), is_faulty, acceptances }
}
