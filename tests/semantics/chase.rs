//! `chase` is one process. Its graph is read once, from a session that has done nothing else, and every verdict must
//! be that of the graph: in any order, in every model, under every setting, and whatever was evaluated before.

use std::cell::Cell;

use aeting::check::Reduce;
use indexmap::IndexSet;
use itertools::iproduct;

use crate::comparison::{Comparison, session};
use crate::counterexample::number;
use crate::random::{Dice, for_all, shuffled};
use crate::reference::graph::{Graph, set_of};
use crate::reference::process::{FEW_EVENTS, Operator, Script, Side};
use crate::{networks, scripts, text};

/// Larger arguments are passed over.
const STATES: usize = 200;
const SIDES: [Side; 2] = [Side::Specification, Side::Implementation];

/// A script under `chase`, with some events hidden so that there is more to choose from.
fn chased(dice: &mut Dice) -> Script {
    let roll = dice.pick(&[scripts::plain, scripts::compressed, scripts::compressed, networks::network]);
    let mut script =
        std::iter::repeat_with(|| roll(dice)).find(|it| Comparison::new(it, STATES).is_some()).unwrap();
    let inner = match dice.below(6) {
        0 => Operator::Unspecified("chase").of([script.root()]),
        1 => Operator::Unspecified("deter").of([script.root()]),
        _ => script.root(),
    };
    let hidden = Operator::Hide(set_of(FEW_EVENTS.into_iter().filter(|_| dice.one_in(3))));
    script.definitions.push(Operator::Unspecified("chase").of([hidden.of([inner])]));
    script
}

/// The graph of one side, as the checker steps it.
pub fn walk(script: &Script, side: Side) -> Option<Graph> {
    let mut session = session(&format!("{script:?}")).unwrap();
    let mut states = IndexSet::from([session.process(&text::root(script, side)).unwrap()]);
    Graph::explore(0, 2 * STATES, |state| {
        let transitions = session.transitions(states[state]).unwrap();
        transitions.into_iter().map(|(event, to)| (number(&event), states.insert_full(to).0)).collect()
    })
}

/// Each event and each call of the script.
fn processes(script: &Script) -> impl Iterator<Item = String> {
    let calls = SIDES.into_iter().flat_map(|side| {
        iproduct!(script.parts(side).0, ["0", "1", "2"]).map(move |(index, n)| text::call(side, index, n))
    });
    (2..30).map(|event| format!("{} -> STOP", text::name(event))).chain(calls)
}

#[test]
fn chase_depends_on_the_script_alone() {
    let tried = Cell::new(0);
    for_all(60, chased, |script| {
        let [Some(specification), Some(process)] = SIDES.map(|side| walk(script, side)) else {
            return Ok(());
        };
        for (eager_states, settings) in
            [(4096, [Reduce::Auto, Reduce::None]), (2, [Reduce::None, Reduce::Compose])]
        {
            let comparison = Comparison::of_graphs(script, [specification.clone(), process.clone()])
                .with_history(shuffled(processes(script), (script, eager_states)))
                .with_eager_states(eager_states);
            let questions = shuffled(comparison.questions(), (script, eager_states));
            comparison.answers(&questions, &[(settings[0], 1), (settings[1], 2)])?;
        }
        tried.update(|count| count + 1);
        Ok(())
    });
    assert!(tried.get() >= 50);
}
