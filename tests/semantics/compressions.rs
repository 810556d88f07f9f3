//! Each function of `aeting_csp::lts` against its naive definition.

use aeting::limits::Limits;
use aeting::model::Model;
use aeting::monitor::{Limit, Meter, Stop};
use aeting_csp::ids::{EventId, StateId};
use aeting_csp::lts::{Compression, Lts, components, compress, failure_watchdog, trace_watchdog};
use itertools::{Itertools, iproduct};

use crate::random::{Case, Dice, for_all};
use crate::reference::claim::{Claim, equivalent};
use crate::reference::graph::{Event, Events, Graph, States, TAU, has, members, set_of};

const EVENTS: [Event; 3] = [2, 3, 4];
const BARK: Event = 5;

const MEANING_PRESERVING: [Compression; 7] = [
    Compression::StrongBisimulation,
    Compression::DelayBisimulation,
    Compression::WeakBisimulation,
    Compression::TauLoopFactor,
    Compression::Diamond,
    Compression::Normal,
    Compression::Explicate,
];

const UP_TO_FAILURES: [Model; 3] = [Model::Traces, Model::Failures, Model::FailuresDivergences];

fn roll(dice: &mut Dice) -> Graph {
    let (states, events, silence) = (2 + dice.below(10), 1 + dice.below(3), 2 + dice.below(3));
    let row = |state: usize| {
        let step = |dice: &mut Dice| match dice.one_in(silence) {
            // Most τ steps lead onwards, or nearly everything would diverge.
            true if state + 1 < states && !dice.one_in(6) => {
                (TAU, state + 1 + dice.below(states - state - 1))
            }
            true if dice.one_in(3) => (TAU, dice.below(states)),
            _ => (dice.pick(&EVENTS[..events]), dice.below(states)),
        };
        (0..dice.below(4) + usize::from(state < 2)).map(|_| step(dice)).collect()
    };
    Graph { rows: (0..states).map(row).collect() }.rooted_at(0)
}

impl Case for Graph {
    fn simpler(&self) -> Vec<Self> {
        let without = |state: usize, step| {
            let mut graph = self.clone();
            graph.rows[state].remove(step);
            graph.rooted_at(0)
        };
        let steps = self.rows.iter().enumerate().flat_map(|(state, row)| iproduct!([state], 0..row.len()));
        steps.map(|(state, step)| without(state, step)).collect()
    }
}

fn event_ids() -> Vec<EventId> {
    let lts = Lts::from_triples((0..=BARK).map(|event| (0, event, 0)));
    lts.row(StateId::INITIAL).iter().map(|step| step.event).collect()
}

fn table(graph: &Graph) -> Lts {
    let rows = graph.rows.iter().zip(0..);
    Lts::from_triples(
        rows.flat_map(|(row, from)| row.iter().map(move |&(event, to)| (from, event, to as u32))),
    )
}

/// The meaning of a table: each acceptance of a label is a stable state, one τ away.
fn meaning(lts: &Lts) -> Graph {
    let (events, states) = (event_ids(), lts.states().collect_vec());
    let event = |id: &EventId| events.binary_search(id).unwrap() as Event;
    let row = |&state| {
        lts.row(state).iter().map(|step| (event(&step.event), states.binary_search(&step.target).unwrap()))
    };
    let mut rows = states.iter().map(|state| row(state).collect_vec()).collect_vec();
    for (index, state) in states.iter().enumerate() {
        assert_ne!(lts.label(*state).map(<[_]>::len), Some(0), "a label is empty");
        for acceptance in lts.label(*state).unwrap_or_default() {
            let (offer, stable) = (set_of(acceptance.iter().map(event)), rows.len());
            rows[index].push((TAU, stable));
            rows.push(row(state).filter(|step| has(offer, step.0)).collect());
            assert_eq!(set_of(rows[stable].iter().map(|step| step.0)), offer, "an acceptance is not offered");
        }
    }
    Graph { rows }
}

fn compressed(lts: &Lts, compression: Compression, model: Model) -> Lts {
    compress(lts, compression, model, &mut Meter::default()).unwrap().unwrap_or_else(|| lts.clone())
}

/// A labelled table with one event hidden, so that labels and τ steps meet.
fn hidden(lts: &Lts, event: EventId) -> Lts {
    let hide = |&step: &aeting_csp::lts::Transition| aeting_csp::lts::Transition {
        event: if step.event == event { EventId::TAU } else { step.event },
        ..step
    };
    let mut hidden = Lts::from_rows(lts.states().map(|state| lts.row(state).iter().map(hide)));
    for (state, label) in lts.states().filter_map(|state| Some((state, lts.label(state)?))) {
        hidden.set_label(state, label.iter().filter(|set| !set.contains(&event)).cloned().collect());
    }
    hidden
}

fn ensure(condition: bool, what: impl std::fmt::Debug) -> Result<(), String> {
    condition.then_some(()).ok_or_else(|| format!("{what:?}"))
}

#[test]
fn every_compression_keeps_the_meaning_in_every_model_and_only_normal_grows() {
    for_all(150, roll, |graph| {
        let lts = table(graph);
        for (compression, model) in iproduct!(MEANING_PRESERVING, Model::ALL) {
            let Some(result) = compress(&lts, compression, model, &mut Meter::default()).unwrap() else {
                continue;
            };
            let small = compression == Compression::Normal || result.state_count() <= lts.state_count();
            ensure(small && equivalent(graph, &meaning(&result), model), (compression, model))?;
        }
        Ok(())
    });
}

#[test]
fn every_compression_keeps_the_meaning_of_labels() {
    for_all(150, roll, |graph| {
        let models = [Model::Failures, Model::FailuresDivergences];
        for (first, model) in iproduct!([Compression::Diamond, Compression::Normal], models) {
            let lts = hidden(&compressed(&table(graph), first, model), event_ids()[3]);
            let expected = meaning(&lts);
            for second in MEANING_PRESERVING {
                let Some(result) = compress(&lts, second, model, &mut Meter::default()).unwrap() else {
                    continue;
                };
                ensure(equivalent(&expected, &meaning(&result), model), (first, second, model))?;
            }
        }
        Ok(())
    });
}

/// The number of classes of the greatest relation in which each step of either state has an answer from the other.
fn classes(graph: &Graph, colours: &[bool], answers: impl Fn(usize, Event) -> States) -> usize {
    let states = 0..graph.rows.len();
    let mut related = colours.iter().map(|a| colours.iter().map(|b| a == b).collect_vec()).collect_vec();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (a, b) in iproduct!(states.clone(), states.clone()) {
            let answered =
                |&(event, to): &(Event, usize)| answers(b, event).iter().any(|&end| related[to][end]);
            if related[a][b] && !graph.rows[a].iter().all(answered) {
                (related[a][b], related[b][a], changed) = (false, false, true);
            }
        }
    }
    related.iter().unique().count()
}

#[test]
fn each_bisimulation_leaves_one_state_a_class() {
    for_all(300, roll, |graph| {
        let strong = |state, event| graph.targets(state, event).collect::<States>();
        let delay = |state, event| match graph.closure([state]) {
            closure if event == TAU => closure,
            closure => closure.iter().flat_map(|&state| strong(state, event)).collect(),
        };
        let weak = |state, event| graph.closure(delay(state, event));
        let plain = vec![false; graph.rows.len()];
        for (model, colours) in [(Model::Traces, &plain), (Model::FailuresDivergences, &graph.divergent())] {
            for (compression, expected) in [
                (Compression::StrongBisimulation, classes(graph, &plain, strong)),
                (Compression::DelayBisimulation, classes(graph, colours, delay)),
                (Compression::WeakBisimulation, classes(graph, colours, weak)),
            ] {
                let found = compressed(&table(graph), compression, model).state_count();
                ensure(found == expected, (compression, model, found, expected))?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_normal_form_has_one_state_after_each_trace_and_no_two_alike() {
    for_all(150, roll, |graph| {
        for model in UP_TO_FAILURES {
            let normal = compressed(&table(graph), Compression::Normal, model);
            for state in normal.states() {
                ensure(normal.row(state).iter().map(|step| step.event).all_unique(), (model, "branches"))?;
                ensure(normal.taus(state).iter().all(|tau| tau.target == state), (model, "has a τ"))?;
            }
            let whole = meaning(&normal);
            let nodes = (0..normal.state_count().min(8)).map(|state| whole.rooted_at(state)).collect_vec();
            let twins = iproduct!(0..nodes.len(), 0..nodes.len())
                .find(|&(a, b)| a < b && equivalent(&nodes[a], &nodes[b], model));
            ensure(twins.is_none(), (model, twins))?;
        }
        Ok(())
    });
}

#[test]
fn diamond_leaves_no_tau_but_divergence() {
    for_all(200, roll, |graph| {
        UP_TO_FAILURES.into_iter().try_for_each(|model| {
            let lts = compressed(&table(graph), Compression::Diamond, model);
            ensure(lts.states().all(|state| lts.taus(state).iter().all(|tau| tau.target == state)), model)
        })
    });
}

#[test]
fn deter_gives_a_deterministic_refinement() {
    for_all(200, roll, |graph| {
        let model = Model::FailuresDivergences;
        let result = meaning(&compressed(&table(graph), Compression::Deter, model));
        [Claim::Refines(model), Claim::Deterministic(model)]
            .into_iter()
            .try_for_each(|claim| ensure(claim.faults(graph, &result).is_empty(), claim))
    });
}

#[test]
fn a_component_holds_the_states_that_reach_each_other() {
    for_all(200, roll, |graph| {
        let (events, states) = (event_ids(), 0..graph.rows.len());
        for kept in [set_of([TAU]), set_of([TAU, 2]), set_of(EVENTS)] {
            let numbers = components(&table(graph), |id| members(kept).any(|e| events[e as usize] == id));
            let silenced = |row: &Vec<(Event, usize)>| {
                row.iter().filter(|step| has(kept, step.0)).map(|step| (TAU, step.1)).collect()
            };
            let silent = Graph { rows: graph.rows.iter().map(silenced).collect() };
            let reach = states.clone().map(|state| silent.closure([state])).collect_vec();
            for (a, b) in iproduct!(states.clone(), states.clone()) {
                let (there, back) = (reach[a].contains(&b), reach[b].contains(&a));
                ensure((numbers[a] == numbers[b]) == (there && back), (kept, a, b))?;
                ensure(!there || numbers[a] >= numbers[b], (kept, a, b))?;
            }
            if kept == set_of([TAU]) {
                let factored = compressed(&table(graph), Compression::TauLoopFactor, Model::Failures);
                ensure(factored.state_count() == numbers.iter().unique().count(), "tau_loop_factor")?;
            }
        }
        Ok(())
    });
}

fn parallel(left: &Graph, shared: Events, right: &Graph) -> Graph {
    let width = right.rows.len();
    let steps = |pair: usize| {
        let (l, r) = (pair / width, pair % width);
        let mut steps = Vec::new();
        for &(event, to) in &left.rows[l] {
            let partners = if has(shared, event) { right.targets(r, event).collect() } else { vec![r] };
            steps.extend(partners.into_iter().map(|partner| (event, to * width + partner)));
        }
        let alone = right.rows[r].iter().filter(|step| !has(shared, step.0));
        steps.extend(alone.map(|&(event, to)| (event, l * width + to)));
        steps
    };
    Graph::explore(0, usize::MAX, steps).unwrap()
}

#[test]
fn a_watchdog_barks_or_deadlocks_exactly_when_refinement_fails() {
    for_all(100, roll, |graph| {
        let ids = event_ids();
        let (events, bark) = (EVENTS.map(|event| ids[event as usize]), ids[BARK as usize]);
        let traces = meaning(&trace_watchdog(&table(graph), &events, bark, &mut Meter::default()).unwrap());
        let failures =
            meaning(&failure_watchdog(&table(graph), &events, bark, &mut Meter::default()).unwrap());
        let others = (0..graph.rows.len()).map(|state| graph.rooted_at(state));
        for partner in graph.simpler().into_iter().chain(others) {
            let refines = |model| Claim::Refines(model).faults(graph, &partner).is_empty();
            let barks = |network: &Graph| network.rows.iter().flatten().any(|step| step.0 == BARK);
            let watched = parallel(&traces, set_of(EVENTS), &partner);
            ensure(barks(&watched) != refines(Model::Traces), ("traces", &partner))?;
            let watched = parallel(&failures, set_of(EVENTS), &partner);
            let fails = barks(&watched) || watched.rows.iter().any(Vec::is_empty);
            ensure(fails != refines(Model::Failures), ("failures", &partner))?;
        }
        Ok(())
    });
}

/// Interleaved copies of `a -> τ -> b`, whose weak quotient only counts the copies that have done `a`.
fn cyclers(count: u32) -> Lts {
    let step = |(state, cycler): (u32, u32)| {
        let unit = 3u32.pow(cycler);
        let phase = state / unit % 3;
        (state, [2, TAU, 3][phase as usize], state - phase * unit + (phase + 1) % 3 * unit)
    };
    Lts::from_triples(iproduct!(0..3u32.pow(count), 0..count).map(step))
}

#[test]
fn large_systems_shrink_to_their_known_sizes() {
    let lts = cyclers(8);
    for (compression, states) in [
        (Compression::StrongBisimulation, 45),
        (Compression::DelayBisimulation, 9),
        (Compression::WeakBisimulation, 9),
        (Compression::Diamond, 9),
        (Compression::Normal, 9),
    ] {
        let found = compressed(&lts, compression, Model::FailuresDivergences).state_count();
        assert_eq!(found, states, "{compression:?}");
    }
}

/// A large table with the same steps as a graph, in which each state has many copies and each step leads to several.
fn copied(graph: &Graph) -> Lts {
    let (states, copies) = (graph.rows.len(), 9000 / graph.rows.len());
    let steps = graph.rows.iter().enumerate().flat_map(|(from, row)| iproduct!([from], row));
    Lts::from_triples(iproduct!(steps, 0..copies, 1..5).map(|((from, &(event, to)), copy, shift)| {
        let number = |state, copy| (state + states * (copy % copies)) as u32;
        (number(from, copy), event, number(to, copy * shift + shift - 1))
    }))
}

/// Large tables are split by fingerprints. A long run of one event makes those stop early, and leaves the rest to exact
/// refinement.
#[test]
fn a_large_table_shrinks_as_its_small_equivalent_does() {
    for_all(12, roll, |graph| {
        let (mut longer, first) = (graph.clone(), graph.rows.len());
        longer.rows[0].push((BARK, first));
        longer.rows.extend((first..first + 40).map(|state| vec![(BARK, state + 1)]));
        longer.rows.push(vec![(EVENTS[0], first - 1)]);
        for graph in [graph, &longer] {
            let (small, large) = (table(graph), copied(graph));
            for (compression, model) in
                iproduct!(&MEANING_PRESERVING[..3], [Model::Traces, Model::RefusalTestingDivergences])
            {
                let [expected, found] = [&small, &large].map(|lts| compressed(lts, *compression, model));
                let is_right = found.state_count() == expected.state_count()
                    && equivalent(graph, &meaning(&found), model);
                ensure(is_right, (compression, model, found.state_count(), expected.state_count()))?;
            }
        }
        Ok(())
    });
}

#[test]
fn an_exponential_normal_form_stops_when_told_to() {
    let guess = [(0, 2, 0), (0, 3, 0), (0, 2, 1)];
    let lts = Lts::from_triples(iproduct!(1..40, [2, 3]).map(|(at, event)| (at, event, at + 1)).chain(guess));
    let guard = Limits::default().with_max_states(1000).guard("normal");
    let result = compress(&lts, Compression::Normal, Model::Traces, &mut Meter::new(guard).on("guess"));
    assert!(matches!(result, Err(Stop::Limit(Limit::States, _))));
}
