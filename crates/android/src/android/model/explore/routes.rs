//! The destinations of Compose Navigation, and the routes that lead to them.

use itertools::Itertools;

use super::{EventId, Explorer, PlaceKind};
use crate::android::{
    dex::Op,
    flow::{Atom, Context, Slot, Ui, Value},
    names::simple_name,
};

/// A route leads to its destination through at most this many nested graphs, which ends cycles.
const NESTING_LIMIT: usize = 8;

#[derive(Clone, Copy)]
struct Destination {
    route: Value,
    content: Context,
    is_dialog: bool,
    is_visited: bool,
}

#[derive(Default)]
pub(super) struct Routes {
    destinations: Vec<Destination>,
    /// For each nested graph, its route and that of its start.
    graphs: Vec<Value>,
}

/// How many segments of a route are those of a pattern such as `item/{id}?tab={tab}`, if it fits the pattern.
fn fit(route: &str, is_whole: bool, pattern: &str) -> Option<usize> {
    let segments = |text| -> Vec<&str> { str::split(text, '?').next().unwrap_or(text).split('/').collect() };
    let (own, wanted) = (segments(route), segments(pattern));
    let is_whole = is_whole || route.contains('?');
    let agrees = |(index, (segment, wanted)): (usize, (&&str, &&str))| {
        let is_cut = !is_whole && index + 1 == own.len();
        segment == wanted || wanted.starts_with('{') && index > 0 || is_cut && wanted.starts_with(segment)
    };
    let has_length = own.len() == wanted.len() || !is_whole && own.len() < wanted.len();
    let fits = !route.is_empty() && has_length && own.iter().zip(&wanted).enumerate().all(agrees);
    fits.then(|| own.iter().zip(&wanted).filter(|(segment, wanted)| segment == wanted).count())
}

impl<'p> Explorer<'p> {
    /// Takes note of the destinations that an event declares, and shows the first.
    pub(super) fn host_routes(&mut self, event: EventId, parts: impl Iterator<Item = Ui>) {
        let routes = &mut self.pass.composition.routes;
        let (known, graphs, mut starts) = (routes.destinations.len(), routes.graphs.len(), Vec::new());
        for ui in parts {
            match ui {
                Ui::Destination { route, content, is_dialog }
                    if routes.destinations.iter().all(|it| it.content != content) =>
                {
                    routes.destinations.push(Destination { route, content, is_dialog, is_visited: false });
                }
                Ui::Graph(both) => routes.graphs.push(both),
                Ui::Start(route) => starts.push(route),
                _ => {}
            }
        }
        let has_declared = routes.destinations.len() > known;
        // Where R8 has inlined the host, its start goes to the builder of a graph that has no route itself.
        let outermost =
            routes.graphs.get(graphs).filter(|&&both| self.machine.values.texts(both).count() == 1);
        starts.extend(outermost.copied());
        let has_started = starts.into_iter().fold(false, |any, route| self.go_to_route(event, route) | any);
        if has_declared && !has_started {
            // The start is computed at run time, and is most likely the first.
            let open = self.visit(Some(event), known);
            let place = self.event(open).place;
            self.event(event).conditional.push(place);
        }
    }

    /// Links an event to each destination that a route may mean. Says whether there is any.
    pub(super) fn go_to_route(&mut self, event: EventId, route: Value) -> bool {
        let values = &self.machine.values;
        let first_values = |&atom: &Atom<'p>| match atom {
            Atom::State(state, _) => values.atoms(self.machine.peek(state, Slot::Content)).into_vec(),
            _ => vec![atom],
        };
        let routes = values.peek(route).iter().flat_map(first_values);
        let found = routes.filter_map(|it| self.destination_of(it, NESTING_LIMIT)).unique().collect_vec();
        for &index in &found {
            let open = self.visit(Some(event), index);
            let place = self.event(open).place;
            self.event(event).conditional.extend((found.len() > 1).then_some(place));
        }
        !found.is_empty()
    }

    fn destination_of(&self, route: Atom<'p>, depth: usize) -> Option<usize> {
        let (values, routes) = (&self.machine.values, &self.pass.composition.routes);
        let score = |&declared: &Atom<'p>| match (route, declared) {
            (Atom::Text(own) | Atom::Prefix(own), Atom::Text(pattern)) => {
                fit(values.text(own), matches!(route, Atom::Text(_)), values.text(pattern))
            }
            (Atom::Text(own) | Atom::Prefix(own), Atom::Prefix(start)) => {
                let start = values.text(start);
                (!start.is_empty() && values.text(own).starts_with(start)).then_some(0)
            }
            _ => (route == declared).then_some(0),
        };
        let best = |value| values.peek(value).iter().filter_map(score).max();
        let fitting =
            routes.destinations.iter().enumerate().filter_map(|(at, it)| Some((best(it.route)?, at)));
        fitting.rev().max_by_key(|&(score, _)| score).map(|(_, at)| at).or_else(|| {
            let graphs = routes.graphs.iter().filter(|&&both| best(both).is_some());
            let mut starts = graphs.flat_map(|&both| values.peek(both)).filter(|it| score(it).is_none());
            starts.find_map(|&start| self.destination_of(start, depth.checked_sub(1)?))
        })
    }

    fn visit(&mut self, from: Option<EventId>, index: usize) -> EventId {
        let destination = &mut self.pass.composition.routes.destinations[index];
        destination.is_visited = true;
        let Destination { route, content, is_dialog, .. } = *destination;
        let title = self.machine.values.peek(route).iter().find_map(|&atom| self.route_name(atom));
        let kind = if is_dialog { PlaceKind::Dialog } else { PlaceKind::Fragment };
        self.show_content(from, kind, title.as_deref(), content)
    }

    /// A route without its arguments. The `toString` of a data class has its name, whatever R8 calls it.
    fn route_name(&self, route: Atom) -> Option<String> {
        let name = match route {
            Atom::Text(text) | Atom::Prefix(text) => self.machine.values.text(text),
            Atom::Class(class) => {
                let method = self.code.program().declared(class, "toString", "()Ljava/lang/String;");
                let code =
                    method.and_then(|it| self.code.routine(it)).into_iter().flat_map(|it| &it.body.code);
                let texts =
                    code.filter_map(|it| if let Op::String(text, _) = it.op { Some(text) } else { None });
                // R8 merges objects into one class, whose `toString` then has the names of them all.
                let text =
                    texts.exactly_one().map_or_else(|mut all| all.next().filter(|it| it.contains('(')), Some);
                text.or(simple_name(class).rsplit('$').next())?
            }
            _ => return None,
        };
        let name = name.split(['{', '?', '(']).next()?.trim_end_matches('/');
        (!name.is_empty()).then(|| name.into())
    }

    /// Adds a destination to which no known event leads, if there is one.
    pub(super) fn open_unvisited_route(&mut self) -> bool {
        let unvisited = self.pass.composition.routes.destinations.iter().position(|it| !it.is_visited);
        unvisited.map(|index| self.visit(None, index)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::fit;

    #[test]
    fn a_route_fits_a_pattern_segment_by_segment() {
        for (route, is_whole, pattern, expected) in [
            ("home", true, "home", Some(1)),
            ("home", true, "homework", None),
            ("item/7", true, "item/{id}", Some(1)),
            ("item/new", true, "item/new", Some(2)),
            ("item", true, "item/{id}", None),
            ("item/", false, "item/{id}/{tab}", Some(1)),
            ("edit?id=", false, "edit?id={id}", Some(1)),
            ("edit", true, "edit?id={id}", Some(1)),
            ("", false, "home", None),
        ] {
            assert_eq!(fit(route, is_whole, pattern), expected, "{route} and {pattern}");
        }
    }
}
