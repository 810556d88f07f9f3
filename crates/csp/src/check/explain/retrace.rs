//! Finds a way in which a system can perform given events and then end as given, by breadth-first search of its
//! states paired with positions in the events.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;

use crate::compile::{Generator, Network, Offer, SearchTree, Step, Walk};
use crate::ids::{EventId, StateId};
use crate::search::{Any, Moves};

/// What a system has to do after the events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Finale {
    Anything,
    /// Be stable, and offer none but these events, which ascend.
    Offers(Vec<EventId>),
    Diverges,
}

struct Retracing<'a> {
    network: &'a Network,
    generator: &'a Generator,
    /// Each state that has been reached, with one more word for the number of events behind it.
    reached: SearchTree,
    /// The τ moves after the last event, with their rules.
    taus: DiGraphMap<StateId, u32>,
}

/// The walk and the offer at its end, unless finding them takes more moves than `budget` has left, or a limit is reached.
pub(super) fn retrace(
    (network, generator): (&Network, &Generator),
    events: &[EventId],
    finale: &Finale,
    budget: &mut usize,
    mut moves: Moves,
) -> Option<(Walk, Option<Offer>)> {
    let width = Any(generator.layout.words);
    let reached = SearchTree::new(&vec![0; width.0 + 1]);
    let mut search = Retracing { network, generator, reached, taus: DiGraphMap::new() };
    let mut source = StateId::INITIAL;
    while source.index() < search.reached.states.len() && *budget > 0 {
        let mut state = search.reached.state(source).to_vec();
        let done = state.pop()? as usize;
        moves.set_len(0);
        // A state that lacks a row was not on the way when the check went by.
        let is_known = generator.expand(width, &state, &mut moves);
        moves.may_work(8 * width.0 * (1 + moves.len())).then_some(())?;
        *budget = budget.saturating_sub(1 + moves.len());
        match finale {
            _ if done < events.len() => {}
            Finale::Anything => return Some((Walk { steps: search.steps_to(source), cycle: None }, None)),
            Finale::Offers(allowed) if is_known => {
                let exceeds =
                    |offer: &[EventId]| offer.iter().any(|event| allowed.binary_search(event).is_err());
                if let Some(offer) = generator.poor_offer(width, &state, (moves.labels(0), &moves), exceeds) {
                    return Some((Walk { steps: search.steps_to(source), cycle: None }, Some(offer)));
                }
            }
            _ => {}
        }
        for (rule, target) in moves.iter(width) {
            let event = generator.events[rule as usize];
            if event == EventId::TAU || events.get(done) == Some(&event) {
                let after = done + usize::from(event != EventId::TAU);
                let target = search.reached.reach(source, rule, &[target, &[after as u64]].concat());
                if done == events.len() && *finale == Finale::Diverges {
                    search.taus.add_edge(source, target, rule);
                }
            }
        }
        source.0 += 1;
    }
    search.lasso().map(|walk| (walk, None))
}

impl Retracing<'_> {
    fn step(&self, rule: u32, target: StateId) -> Step {
        self.generator.step(self.network, rule, self.reached.state(target))
    }

    fn steps_to(&self, last: StateId) -> Vec<Step> {
        self.reached.path_to(last).into_iter().map(|(rule, target)| self.step(rule, target)).collect()
    }

    /// The walk to the nearest τ-cycle, and once round it.
    fn lasso(&self) -> Option<Walk> {
        let graph = &self.taus;
        let components = kosaraju_scc(graph).into_iter();
        let cyclic = components.filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
        let entry = cyclic.flatten().min()?;
        let (_, mut cycle) = astar(graph, entry, |node| graph.contains_edge(node, entry), |_| 1, |_| 0)?;
        cycle.push(entry);
        let mut steps = self.steps_to(entry);
        let start = steps.len();
        steps.extend(cycle.windows(2).map(|pair| self.step(graph[(pair[0], pair[1])], pair[1])));
        Some(Walk { steps, cycle: Some(start) })
    }
}
