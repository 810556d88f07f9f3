//! The router against the oracle.

use std::collections::BTreeSet;

use aeting::route::{Effects, Hop, Link, LinkStructure, Query, Router};
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use crate::oracle::{Case, Edge, cases, config};

fn any_case() -> impl Strategy<Value = Case> {
    prop_oneof![cases(30, 0, false), cases(8, 0, true), cases(12, 3, false), cases(6, 3, true), many_flags()]
}

fn many_flags() -> impl Strategy<Value = Case> {
    prop_oneof![
        cases(3, 2, true).prop_map(|case| case.with_copies(13)),
        cases(5, 4, true).prop_map(|case| case.with_copies(8)),
    ]
}

/// Every name of up to three of the characters that keys treat specially.
fn awkward_names() -> Vec<String> {
    let of_length = |length| std::iter::repeat_n(r"a*\-é".chars(), length).multi_cartesian_product();
    (1..=3).flat_map(of_length).map(String::from_iter).collect()
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn every_route_is_valid_and_as_short_as_the_oracles(case in any_case()) {
        let router = Router::new(case.structure());
        let route = router.route(&case.query()).unwrap();
        prop_assert_eq!(route.as_ref().map(|route| route.links().len()), case.distance());
        if let Some(route) = route {
            prop_assert!(case.follow(&route).is_some_and(|end| case.is_goal(end)));
        }
    }
}

proptest! {
    #![proptest_config(config(800))]

    #[test]
    fn with_many_flags_a_route_is_as_short_as_the_oracles(case in many_flags()) {
        let router = Router::new(case.structure());
        let route = router.route(&case.query()).unwrap();
        prop_assert_eq!(route.map(|route| route.links().len()), case.distance());
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn what_is_reachable_is_what_the_oracle_reaches(case in any_case()) {
        let router = Router::new(case.structure());
        let reached = router.reachable(&case.query()).unwrap().into_iter().map(|page| router.links().name(page));
        let expected: BTreeSet<_> = case.explore().iter().filter_map(|(state, _)| state.page).collect();
        prop_assert_eq!(reached.collect_vec(), expected.into_iter().map(|page| &case.names[page]).collect_vec());
    }

    #[test]
    fn a_tour_takes_every_link_that_can_be_taken(case in any_case()) {
        let router = Router::new(case.structure());
        let tour = router.tour(&case.query()).unwrap();
        prop_assert!(tour.legs.iter().all(|leg| case.follow(leg).is_some()));
        let states = case.explore();
        let can_be_taken = |edge: &Edge| states.iter().any(|&(state, _)| case.step(state, edge).is_some());
        let taken: BTreeSet<_> = tour.legs.iter().flat_map(Case::edges_of).collect();
        let uncovered: BTreeSet<usize> = tour.uncovered_calls().map(|call| call.method[1..].parse().unwrap()).collect();
        for (number, edge) in case.edges.iter().enumerate() {
            let is_entry = edge.source.is_none() && edge.target.is_some();
            prop_assert_eq!(taken.contains(&number), can_be_taken(edge));
            prop_assert_eq!(uncovered.contains(&number), !(can_be_taken(edge) || is_entry && case.from.is_some()));
        }
    }

    #[test]
    fn without_flags_the_alternatives_are_the_shortest_loopless_routes(case in cases(7, 0, false)) {
        let router = Router::new(case.structure());
        let routes = router.alternatives(&case.query(), 6).unwrap();
        let lengths = routes.iter().map(|route| route.links().len()).collect_vec();
        prop_assert_eq!(lengths, case.loopless_lengths().into_iter().take(6).collect_vec());
    }

    #[test]
    fn alternatives_are_valid_and_different_and_begin_with_a_shortest(case in any_case()) {
        let router = Router::new(case.structure());
        let routes = router.alternatives(&case.query(), 4).unwrap();
        prop_assert_eq!(routes.first().map(|route| route.links().len()), case.distance());
        prop_assert!(routes.iter().all(|route| case.follow(route).is_some_and(|end| case.is_goal(end))));
        prop_assert!(routes.iter().map(Case::edges_of).all_unique());
    }

    #[test]
    fn the_missing_link_closes_the_gap(case in cases(12, 0, false)) {
        if case.distance().is_none() {
            let mut structure = case.structure();
            let missing = Router::new(structure.clone()).gap(&case.query()).unwrap().missing.unwrap();
            let hop = Hop::Between(structure.page(&missing.from).unwrap(), structure.page(&missing.to).unwrap());
            structure.add_link(Link::new(hop, "added"));
            prop_assert!(Router::new(structure).route(&case.query()).unwrap().is_some());
        }
    }

    #[test]
    fn a_gap_always_has_a_cause(case in cases(8, 3, false)) {
        if case.distance().is_none() {
            let gap = Router::new(case.structure()).gap(&case.query()).unwrap();
            prop_assert!(gap.missing.is_some() || !gap.unmet.is_empty(), "{gap}");
        }
    }

    #[test]
    fn a_link_structure_with_any_names_reads_back(mut case in any_case(), names in Just(awkward_names()).prop_shuffle().no_shrink()) {
        case.names = names.into_iter().take(case.names.len()).collect();
        let json = case.structure().to_json(true);
        let read = LinkStructure::parse(&json).unwrap();
        prop_assert_eq!(read.to_json(true), json);
        prop_assert!(read.pages().all(|page| case.names.iter().any(|name| name == read.name(page))));
    }
}

#[test]
fn flags_that_do_not_matter_do_not_multiply_the_states() {
    let mut structure =
        LinkStructure::parse(r#"{"a-b": {"method": "go", "requires": ["f7"]}, "c-a": "back"}"#).unwrap();
    for flag in (0..200).map(|flag| format!("f{flag}")) {
        let effects = Effects::new(&[], std::slice::from_ref(&flag), &[]).unwrap();
        structure.add_link(Link { effects, ..Link::new(Hop::Device, flag) });
    }
    let router = Router::new(structure);
    assert_eq!(
        router.route(&Query::between("a", "b")).unwrap().unwrap().to_string(),
        "device.f7()\na.go()\n"
    );
    assert!(router.route(&Query::between("a", "c")).unwrap().is_none());
}

#[test]
fn a_form_of_a_hundred_fields_has_its_shortest_route_in_few_states() {
    let flags = (0..100).map(|number| format!("f{number}")).collect_vec();
    let fill = |flags: &[String]| flags.iter().map(|it| json!({"method": it, "sets": [it]})).collect_vec();
    let submit = json!({"method": "submit", "requires": flags});
    let reset = json!({"method": "reset", "clears": flags});
    let in_order = (0..100).map(
        |at| json!({"method": flags[at], "sets": [flags[at]], "requires": flags[..at].last().as_slice()}),
    );
    let forms = [
        (json!({"a-a": fill(&flags), "a-z": submit}), Some(101)),
        (json!({"*-*": fill(&flags), "a-z": submit}), Some(101)),
        (json!({"a-a": in_order.collect_vec(), "a-z": {"method": "submit", "requires": ["f99"]}}), Some(101)),
        (json!({"a-a": ([fill(&flags), vec![reset.clone()]].concat()), "a-z": submit}), Some(101)),
        (
            json!({"a-b": reset, "b-a": "back", "b-b": fill(&flags), "b-y": submit, "y-z": "on", "z-y": "back"}),
            Some(103),
        ),
        (
            json!({"a-a": fill(&flags[50..]), "a-b": "on", "b-a": "back", "b-b": fill(&flags[..50]), "b-z": submit}),
            Some(102),
        ),
        (
            json!({"a-a": fill(&flags[50..]), "a-b": "on", "b-a": "back", "b-b": fill(&flags[..50]), "a-z": submit}),
            Some(103),
        ),
        (json!({"a-a": fill(&flags[1..]), "a-z": submit}), None),
    ];
    for (number, (form, length)) in forms.into_iter().enumerate() {
        let router = Router::new(LinkStructure::parse(&form.to_string()).unwrap());
        let router = router.within(&aeting::limits::Limits::default().with_max_states(50_000));
        let query = Query::between("a", "z");
        assert_eq!(router.route(&query).unwrap().map(|route| route.links().len()), length, "form {number}");
        assert_eq!(
            router.reachable(&query).unwrap().contains(&router.links().page("z").unwrap()),
            length.is_some()
        );
        assert_eq!(router.tour(&query).unwrap().uncovered.is_empty(), length.is_some());
        if length.is_none() {
            assert_eq!(router.gap(&query).unwrap().unmet[0].requires.flag, "f0");
        }
    }
}

#[test]
fn threads_share_one_router() {
    let ring = (0..50).map(|page| format!(r#""p{page}-p{}": "next""#, (page + 1) % 50)).join(",");
    let router = &Router::new(LinkStructure::parse(&format!("{{{ring}}}")).unwrap());
    std::thread::scope(|scope| {
        for from in 0..4 {
            scope.spawn(move || {
                for to in 0..50 {
                    let route =
                        router.route(&Query::between(format!("p{from}"), format!("p{to}"))).unwrap().unwrap();
                    assert_eq!(route.links().len(), (50 + to - from) % 50);
                }
            });
        }
    });
}
