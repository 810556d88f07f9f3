//! Large and infinite components are tabulated only as far as their partners, or a search, let them go.

use aeting::check::{Options, Reduce, Technique};

use crate::{holds, outcomes, plain, trace};

const COUNTER: &str = "channel up, down\nC(n) = up -> C(n+1) [] n > 0 & down -> C(n-1)\n\
                       Allow(n, k) = k < n & up -> Allow(n, k+1) [] k > 0 & down -> Allow(n, k-1)\n";

#[test]
fn a_partner_holds_an_unbounded_counter_in_check() {
    for bound in [3, 20_000] {
        let script = format!("{COUNTER}assert C(0) [| {{up, down}} |] Allow({bound}, 0) :[deadlock free]");
        let outcome = outcomes(&script, &plain(1)).remove(0);
        assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), bound + 1));
    }
}

#[test]
fn infinite_processes_with_short_counterexamples_are_decided() {
    let assertions =
        "external chase, prioritise\ntransparent lazynorm\nSpawn = up -> (Spawn ||| down -> STOP)
        assert not STOP [T= C(0)
        assert C(0) [T= Allow(5000, 0)
        assert not C(0) [F= Allow(5000, 0)
        assert not C(0) \\ {up, down} :[divergence free]
        assert not Allow(4, 0) [T= Spawn
        assert Spawn [T= up -> up -> down -> up -> STOP
        assert not Allow(5000, 0) [T= chase(C(0) ||| STOP) ||| STOP
        assert not Allow(5000, 0) [T= lazynorm(C(0))
        assert prioritise(C(0), <{down}, {up}>) ||| STOP :[deadlock free]
        assert C(0) :[has trace [T]]: <up, up, down>";
    holds(&format!("{COUNTER}{assertions}"));
}

#[test]
fn a_leaf_can_gain_events_as_it_grows() {
    let script =
        "channel say : Int\nP(n) = say.n -> P(n+1)\nassert RUN({say.n | n <- {0..9999}}) [T= P(0) ||| STOP";
    assert_eq!(trace(&outcomes(script, &plain(1))[0]).len(), 10_000);
}

#[test]
fn an_overflow_counts_only_where_it_is_reached() {
    let doubling = "channel a\nD(n) = n > 0 & a -> D(2 * n)\n";
    holds(&format!("{doubling}assert RUN({{a}}) [T= D(1) [| {{a}} |] a -> a -> STOP"));
    assert_eq!(outcomes(&format!("{doubling}assert RUN({{a}}) [T= D(1)"), &plain(1))[0].holds(), None);
}

#[test]
fn a_switch_can_first_leave_an_operand_after_its_states_were_packed() {
    let script = "channel a, b\nLong(n) = if n == 0 then b -> STOP else SKIP ; Long(n - 1)
        P = (a -> STOP ||| a -> STOP) /\\ Long(6000)
        assert a -> (a -> b -> STOP [] b -> STOP) [] b -> STOP [T= P";
    holds(script);
}

/// Gives up at a number of states of any one component that listing a wide input would pass at once.
fn frugal(reduce: Reduce) -> Options {
    let mut options = Options::default().with_reduce(reduce);
    options.limits.max_states = Some(20_000);
    options
}

const VARIABLE: &str = "channel get, set, say, read, write : Int
    Var(x) = get!x -> Var(x) [] set?y -> Var(y)
    User = set!1 -> get?v -> say!v -> set!2 -> User";

#[test]
fn an_input_takes_just_the_values_that_its_partners_name() {
    let systems = [
        "User [| {| get, set |} |] Var(0)",
        "User [ Events || {| get, set |} ] Var(0)",
        "(User [| {| set |} |] RUNSET) [| {| get, set |} |] (Var(0) ; SKIP)",
        "User[[ get <- read, set <- write ]] [| {| read, write |} |] Var(0)[[ get <- read, set <- write ]]",
        "User [| {| get, set |} |] ((Var(0) ||| STOP) \\ {| say |})",
    ];
    for (system, reduce) in itertools::iproduct!(systems, [Reduce::None, Reduce::Auto, Reduce::Symbolic]) {
        let script = format!(
            "{VARIABLE}\nRUNSET = set?x -> RUNSET\nSay = say.1 -> Say
            assert Say [FD= ({system}) \\ {{| get, set, read, write |}}"
        );
        let outcome = outcomes(&script, &frugal(reduce)).remove(0);
        assert_eq!(outcome.holds(), Some(true), "{system}, {reduce:?}: {:?}", outcome.verdict);
    }
}

#[test]
fn an_explanation_shows_the_inputs_that_no_partner_names() {
    let script =
        "channel c, d : {0..999}\nP = c?x -> d!x -> P\nassert P [| {| c |} |] c.5 -> STOP :[deadlock free]";
    let outcome = outcomes(script, &Options::default()).remove(0);
    assert_eq!(trace(&outcome), ["c.5", "d.5"]);
    assert_eq!(outcome.counterexamples[0].components[1].offers.len(), 1000);
}

#[test]
fn reductions_apply_to_a_counter_that_a_partner_keeps_finite() {
    let script = format!(
        "{COUNTER}channel flip : {{0..29}}\nFlip(i) = flip.i -> flip.i -> up -> Flip(i)
        assert (C(0) [| {{up, down}} |] Allow(3, 0)) [| {{up}} |] (||| i : {{0..29}} @ Flip(i)) :[deadlock free [F]]"
    );
    let mut options = Options::default().with_reduce(Reduce::Symbolic);
    options.limits.timeout = Some(std::time::Duration::from_secs(100));
    let outcome = outcomes(&script, &options).remove(0);
    assert_eq!((outcome.holds(), outcome.technique), (Some(true), Technique::Symbolic));
}

#[test]
fn a_network_that_calls_itself_again_is_still_a_network() {
    let script = "channel a, b : {0..19}\nchannel again
        Round = (||| i : {0..19} @ a.i -> b.i -> SKIP) ; again -> Round
        assert Round :[deadlock free [F]]";
    let mut options = Options::default().with_reduce(Reduce::Stubborn);
    options.limits.max_states = Some(100_000);
    let outcome = outcomes(script, &options).remove(0);
    assert_eq!(
        (outcome.holds(), outcome.technique),
        (Some(true), Technique::Stubborn),
        "{:?}",
        outcome.verdict
    );
}

#[test]
fn plain_search_counts_equal_inputs_as_one_state() {
    let script =
        "channel c, d : {0..999}\nP = c?x -> Q(x)\nQ(x) = d!x -> c?y -> Q(y)\nassert P :[deadlock free]";
    assert_eq!(outcomes(script, &plain(1))[0].counts.states, 1001);
}

#[test]
fn a_variable_that_counts_takes_just_the_values_that_a_run_gives_it() {
    for (rounds, reduce) in itertools::iproduct!([3, 120], [Reduce::None, Reduce::Auto]) {
        let script = format!(
            "{VARIABLE}\nCount = get?v -> set!(v + 1) -> Count\nRounds(k) = k > 0 & get?v -> Rounds(k - 1)
            System = (Count [| {{| get |}} |] Rounds({rounds})) [| {{| get, set |}} |] Var(0)
            assert RUN(union({{ get.v | v <- {{0..{rounds}}} }}, {{| set |}})) [T= System
            assert System :[deadlock free]"
        );
        let outcomes = outcomes(&script, &frugal(reduce));
        assert_eq!(outcomes[0].holds(), Some(true), "{rounds}, {reduce:?}: {:?}", outcomes[0].verdict);
        assert_eq!(trace(&outcomes[1]).last().copied(), Some(&*format!("set.{rounds}")));
    }
}
