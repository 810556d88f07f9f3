//! The screen graph: ArcWizard's navigational graph, with fragments and dialogs as screens too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::android::{EventId, Link, Model, Via};

pub(super) fn build(model: &Model) -> Builder {
    let mut graph = Builder::default();
    let screens = model.place_ids().filter(|&place| model[place].kind.is_screen());
    let nodes: FxHashMap<_, _> =
        screens.map(|place| (place, graph.node(model.node(place, model[place].kind)))).collect();
    for event in model.event_ids() {
        let Some(&source) = nodes.get(&model[event].place) else { continue };
        for link in to_screens(model, event) {
            graph.transition(model, [source, nodes[&link.target]], event, link.clone());
        }
    }
    graph
}

/// An event's links to screens, with those of the services and receivers that it sets off.
fn to_screens<'m>(model: &'m Model, event: EventId) -> Vec<&'m Link> {
    let mut links = Vec::new();
    let (mut pending, mut seen) = (vec![event], FxHashSet::from_iter([event]));
    while let Some(next) = pending.pop() {
        for link in &model[next].links {
            if !model[link.target].kind.is_screen() {
                let at_once = link.events.iter().filter(|_| link.delay.is_none());
                pending.extend(at_once.filter(|&&following| seen.insert(following)));
            } else if matches!(link.via, Via::StartActivity | Via::Show)
                || link.via == Via::Finish && next == event && model[event].cause.is_input()
            {
                links.push(link);
            }
        }
    }
    links
}
