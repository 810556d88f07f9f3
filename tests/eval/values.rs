//! The values of expressions.

use crate::{assert_values, load};

const DATA: &str = "
datatype Colour = Red | Green | Mix.{0..2}.Bool
datatype Tree = Leaf.Int | Node.Tree.Tree
datatype Pair = Of.{Mix.0.true, Mix.1.false}
subtype Pale = Red | Mix.{0}
nametype Cell = {0, 1}.{'a'}
channel a
channel c : {0..2}
channel paint : Colour.{0, 1}
channel any : Int
";

#[test]
fn division_rounds_down_and_the_remainder_takes_the_divisors_sign() {
    assert_values(
        "",
        &[
            ("((-20)/3, 7/(-2), (-7)/(-2), -7/2, (-6)/3)", "(-7, -4, 3, -3, -2)"),
            ("((-20)%3, 7%(-2), (-7)%(-2), (-6)%3)", "(1, -1, -1, 0)"),
            ("(-9223372036854775807 - 1) % (-1)", "0"),
            ("{4000000000 * 2, 1, -4000000000}", "{-4000000000, 1, 8000000000}"),
        ],
    );
}

#[test]
fn values_print_as_in_fdr() {
    assert_values(
        &format!("{DATA}P(n)(s) = STOP"),
        &[
            ("(true, 'x', \"a\\n\", <>, {}, emptyMap)", "(true, 'x', \"a\\n\", <>, {}, (| |))"),
            ("Node.(Leaf.1).Leaf.2", "Node.Leaf.1.Leaf.2"),
            ("{{2}, {1, 2}, {}}", "{{}, {1, 2}, {2}}"),
            ("{<2>, <1, 2>, <>, <1>}", "{<>, <1>, <1, 2>, <2>}"),
            ("{Mix.1.true, Green, Mix.0.true, Red}", "{Red, Green, Mix.0.true, Mix.1.true}"),
            ("(| (2, 0) => <1>, (1, 0) => <> |)", "(| (1, 0) => <>, (2, 0) => <1> |)"),
            ("paint.Mix.1", "paint.Mix.1"),
            ("show({1}) ^ \"!\"", "\"{1}!\""),
            ("P(1 + 1)({a})", "P(2)({a})"),
            ("({3..}, Int)", "({3..}, Int)"),
        ],
    );
}

#[test]
fn nothing_is_evaluated_before_it_is_needed() {
    assert_values(
        "
        never = error(\"needed\")
        first(x, _) = x
        nth(0, <x>^_) = x
        nth(n, <_>^xs) = nth(n - 1, xs)
        sums(<x>^xs, <y>^ys) = <x + y> ^ sums(xs, ys)
        sieve(<p>^xs) = <p> ^ sieve(<x | x <- xs, x % p != 0>)
        (fine, broken) = (1, never)
        ",
        &[
            ("first(1, never)", "1"),
            ("(\\ n @ first(n, 1 / n))(0)", "0"),
            ("(false and never, true or never, #<never, never>, fine)", "(false, true, 2, 1)"),
            ("let x = never\n<y> = <> within 1", "1"),
            ("head(<1> ^ never)", "1"),
            ("head(concat(<<>, <4>> ^ never))", "4"),
            ("mapLookup((| 1 => 2, 3 => never |), 1)", "2"),
            ("nth(80, let fibs = <0, 1> ^ sums(fibs, tail(fibs)) within fibs)", "23416728348467685"),
            ("nth(99, sieve(<2..>))", "541"),
            ("nth(3, <x..y | x <- <1..>, y <- <x - 1, x + 1>>)", "3"),
            ("(<1..> == <1>, <1, 2> <= <1..>, elem(900, <1..>))", "(false, true, true)"),
        ],
    );
}

#[test]
fn local_definitions_see_their_surroundings_and_each_other() {
    assert_values(
        "
        parity(base) =
          let even(n) = n == base or odd(n - step)
              odd(n) = n != base and even(n - step)
              step = let (s, _) = (1, base) within s
          within even
        add(x)(y)(z) = x + y + z
        twice(f) = \\ x @ f(f(x))
        ",
        &[
            ("(parity(1)(7), parity(1)(8))", "(true, false)"),
            ("twice(twice(add(1)(2)))(0)", "12"),
            ("<f(10) | f <- <\\ y @ x + y | x <- <1, 2>>>", "<11, 12>"),
            ("twice(tail)(<1, 2, 3>)", "<3>"),
        ],
    );
}

#[test]
fn patterns_of_every_form_match() {
    assert_values(
        &format!(
            "{DATA}
            ends(<x>^m^<y, z>) = (x, m, y + z)
            ends(_) = (0, <>, 0)
            size({{}}) = 0
            size({{_}}) = 1
            size(_) = 2
            word(\"no\") = 0
            word(s @@ <_>^_) = #s
            total(Leaf.n) = n
            total(Node.l.r) = total(l) + total(r)"
        ),
        &[
            ("(ends(<1..5>), ends(<1, 2>))", "((1, <2, 3>, 9), (0, <>, 0))"),
            ("(size({}), size({3}), size(Int), size({| c.1 |}))", "(0, 1, 2, 1)"),
            ("(word(\"no\"), word(\"not\"))", "(0, 3)"),
            ("total(Node.Node.Leaf.1.Leaf.2.Leaf.4)", "7"),
            ("{rest | paint.Mix.2.rest <- {| paint |}}", "{false.0, false.1, true.0, true.1}"),
            ("{x | paint.x.1 <- {| paint.Red, paint.Mix.0.true |}}", "{Red, Mix.0.true}"),
        ],
    );
}

#[test]
fn the_first_clause_that_matches_wins_among_many() {
    let numbers: String = (0..20).map(|n| format!("f({n}, true) = {n}\n")).collect();
    assert_values(
        &format!("{numbers}f(_, true) = 100\nf(30, _) = 200\nf(3, false) = 300\nf(_, _) = 400"),
        &[("(f(7, true), f(30, true), f(30, false), f(3, false), f(4, false))", "(7, 100, 200, 300, 400)")],
    );
}

#[test]
fn declared_sets_have_their_members() {
    assert_values(
        DATA,
        &[
            ("(card(Colour), Pale, Cell)", "(8, {Red, Mix.0.false, Mix.0.true}, {0.'a', 1.'a'})"),
            ("(member(Node.Leaf.1.Leaf.2, Tree), member(Mix.1.true, Pale))", "(true, false)"),
            ("(extensions(Of.Mix), {| Of.Mix.1 |})", "({0.true, 1.false}, {Of.Mix.1.false})"),
            ("extensions(paint.Mix.0)", "{false.0, false.1, true.0, true.1}"),
            ("card({| paint.Mix, paint.Mix.0, paint.Red.1 |})", "13"),
            ("(Set({1, 2}), Seq({}), card(Map({1, 2}, Bool)))", "({{}, {1}, {1, 2}, {2}}, {<>}, 9)"),
        ],
    );
}

#[test]
fn huge_and_infinite_sets_are_not_listed() {
    assert_values(
        &format!("{DATA}channel grid : {{1..100000}}.{{1..100000}}\nchannel unused : {{1 / 0}}"),
        &[
            ("card({| grid |})", "10000000000"),
            ("member(grid.5.6, diff(Events, {| grid.4, c |}))", "true"),
            ("member(grid.4.6, Union({{a}, diff({| grid |}, {| grid.4 |})}))", "false"),
            ("diff(Events, {| any, grid, paint, unused, c.1 |})", "{a, c.0, c.2}"),
            ("inter(Events, {| c |})", "{c.0, c.1, c.2}"),
            ("inter({| any |}, {any.3, a})", "{any.3}"),
            ("(empty(diff({| any |}, {any.0})), {| any.1, grid.1 |} <= Events)", "(false, true)"),
            (
                "(diff({0..}, {3..}), inter(Int, {1, 2}), diff({1..}, {1}) == {2..})",
                "({0, 1, 2}, {1, 2}, true)",
            ),
            ("(member({1, 2}, Set(Int)), member(<1, -1>, Seq({0..})))", "(true, false)"),
        ],
    );
}

#[test]
fn an_infinite_set_gives_a_lazy_sequence() {
    assert_values(
        "take(0, _) = <>\ntake(n, <x>^xs) = <x> ^ take(n - 1, xs)",
        &[
            ("take(3, seq({5..}))", "<5, 6, 7>"),
            ("take(3, seq(diff({0..}, {1..999})))", "<0, 1000, 1001>"),
            ("take(4, seq(Int))", "<-1, 0, -2, 1>"),
            ("take(5, seq(Seq({1, 0})))", "<<>, <0>, <1>, <0, 0>, <0, 1>>"),
            ("seq(Seq(diff({0}, {0})))", "<<>>"),
        ],
    );
}

#[test]
fn each_type_has_its_own_order() {
    assert_values(
        "",
        &[
            ("({1} < {1, 2}, {1} <= {2}, {1} >= {2}, {1} < {1})", "(true, false, false, false)"),
            ("(<1> < <1, 2>, <1> < <2>, \"ab\" >= \"a\", 'a' < 'b')", "(true, false, true, true)"),
            ("((1, 9) < (2, 0), (1, {1}) < (1, {2}))", "(true, false)"),
            ("((| 1 => 1 |) < (| 1 => 2, 2 => 0 |), (| 1 => 1 |) <= (| 2 => 1 |))", "(true, false)"),
        ],
    );
}

#[test]
fn maps_and_relations_follow_fdr() {
    assert_values(
        "external transpose, relational_image, relational_inverse_image, mtransclose\nR = {(1, 2), (1, 3), (4, 5)}",
        &[
            ("mapFromList(<(1, 1), (1, 2)>)", "(| 1 => 2 |)"),
            ("mapUpdateMultiple((| 1 => 0, 2 => 0 |), <(1, 1), (1, 2)>)", "(| 1 => 1, 2 => 0 |)"),
            ("mapToList(mapDelete(mapUpdate((| 2 => 0, 3 => 0 |), 1, 5), 3))", "<(1, 5), (2, 0)>"),
            (
                "(relational_image(R)(1), relational_inverse_image(R)(5), relational_image(R)(9))",
                "({2, 3}, {4}, {})",
            ),
            ("transpose(R)", "{(2, 1), (3, 1), (5, 4)}"),
            ("mtransclose(R, {2, 3, 4})", "{(2, 3)}"),
            ("(Inter({{0, 2}, {1, 2}}), Inter({}))", "({2}, {})"),
        ],
    );
}

#[test]
fn updating_a_large_map_leaves_the_old_one_as_it_was() {
    assert_values(
        "
        fill(m, n) = if n == 0 then m else fill(mapUpdate(m, n * 7 % 1000, n), n - 1)
        thin(m, n) = if n == 1000 then m else thin(mapDelete(m, n), n + 1)
        full = fill(emptyMap, 1500)
        ",
        &[
            ("thin(full, 3)", "(| 0 => 1000, 1 => 143, 2 => 286 |)"),
            ("(mapMember(mapDelete(full, 7), 7), mapLookup(mapUpdate(full, 7, 0), 7))", "(false, 0)"),
            (
                "(#mapToList(full), mapLookup(full, 7), mapUpdate(mapDelete(full, 7), 7, 1) == full)",
                "(1000, 1, true)",
            ),
        ],
    );
}

#[test]
fn repeated_calls_are_shared_only_where_everything_that_they_use_is_equal() {
    assert_values(
        "
        ways(last) =
          let goal = last + 1
              from(n) = if n >= goal then (if n == goal then 1 else 0) else from(n + 1) + from(n + 2)
          within from(0)
        large(n) = let s = <1..n> within #<x | x <- s, (x > 5)>
        ",
        &[
            ("(ways(79), ways(78), ways(3))", "(37889062373143906, 23416728348467685, 5)"),
            ("(large(4), large(10))", "(0, 5)"),
        ],
    );
}

#[test]
fn definitions_can_be_added_after_evaluation() {
    let mut session = load("double(x) = 2 * x");
    assert_eq!(session.evaluate("double(2)").unwrap(), "4");
    session.script_mut().add_definitions("quadruple(x) = double(double(x))").unwrap();
    assert_eq!(session.evaluate("quadruple(2)").unwrap(), "8");
}
