//! Random functional programs, against an eager interpreter that shares, hoists and remembers nothing.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use aeting::check::Reduce;
use itertools::Itertools;

use crate::comparison::all_hold;
use crate::random::{Case, Dice, for_all};

const LIBRARY: &str = "
channel out : Int
front(s^<_>) = s
front(_) = <>
twice(f)(x) = f(f(x))
";

/// The same arguments come again, so that a result which was wrongly kept shows.
const ARGUMENTS: [i64; 7] = [0, 4, 1, 3, 4, 0, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Int,
    Sequence,
    Set,
    Function,
}

#[derive(Clone)]
enum Value {
    Int(i64),
    /// A sequence, or the ascending members of a set.
    Items(Vec<i64>),
    Function(Rc<dyn Fn(i64) -> i64>),
}

impl Value {
    fn int(&self) -> i64 {
        let Self::Int(value) = self else { panic!("not an integer") };
        *value
    }

    fn items(&self) -> impl Iterator<Item = i64> {
        let Self::Items(items) = self else { panic!("not a collection") };
        items.iter().copied()
    }

    fn call(&self, argument: i64) -> i64 {
        let Self::Function(function) = self else { panic!("not a function") };
        function(argument)
    }

    fn sequence(items: impl Iterator<Item = i64>) -> Self {
        Self::Items(items.collect())
    }

    fn set(members: impl Iterator<Item = i64>) -> Self {
        Self::sequence(members.collect::<BTreeSet<_>>().into_iter())
    }
}

/// A text with a `$` for each operand, the types of the result and the operands, and the meaning.
type Operation = (&'static str, Type, &'static [Type], fn(&[Value]) -> Value);

const OPERATIONS: &[Operation] = {
    use Type::*;
    &[
        ("($ * 3 - $) % 7", Int, &[Int, Int], |v| Value::Int((v[0].int() * 3 - v[1].int()).rem_euclid(7))),
        ("if $ < 2 then $ else $", Int, &[Int, Int, Int], |v| v[if v[0].int() < 2 { 1 } else { 2 }].clone()),
        ("#$", Int, &[Sequence], |v| Value::Int(v[0].items().count() as i64)),
        ("card($)", Int, &[Set], |v| Value::Int(v[0].items().count() as i64)),
        ("$($)", Int, &[Function, Int], |v| Value::Int(v[0].call(v[1].int()))),
        ("twice($)($)", Int, &[Function, Int], |v| Value::Int(v[0].call(v[0].call(v[1].int())))),
        ("<1..$ % 5>", Sequence, &[Int], |v| Value::sequence(1..=v[0].int() % 5)),
        ("$ ^ $", Sequence, &[Sequence, Sequence], |v| Value::sequence(v[0].items().chain(v[1].items()))),
        ("front($)", Sequence, &[Sequence], |v| {
            Value::sequence(v[0].items().tuple_windows().map(|(x, _)| x))
        }),
        ("seq($)", Sequence, &[Set], |v| v[0].clone()),
        ("{1..$ % 5}", Set, &[Int], |v| Value::set(1..=v[0].int() % 5)),
        ("set($)", Set, &[Sequence], |v| Value::set(v[0].items())),
        ("union($, $)", Set, &[Set, Set], |v| Value::set(v[0].items().chain(v[1].items()))),
        ("diff($, $)", Set, &[Set, Set], |v| Value::set(v[0].items().filter(|x| !v[1].items().contains(x)))),
    ]
};

/// An expression's text, and its value given those of the variables `v0`, `v1` and so on.
#[derive(Clone)]
struct Expression {
    text: String,
    meaning: Meaning,
}

type Meaning = Rc<dyn Fn(&[Value]) -> Value>;

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Case for Expression {
    fn simpler(&self) -> Vec<Self> {
        Vec::new()
    }
}

impl Expression {
    fn new(text: &str, meaning: impl Fn(&[Value]) -> Value + 'static) -> Self {
        Self { text: format!("({text})"), meaning: Rc::new(meaning) }
    }

    /// The value with one more variable.
    fn with(&self, scope: &[Value], value: Value) -> Value {
        (self.meaning)(&[scope, &[value]].concat())
    }
}

fn roll(dice: &mut Dice, wanted: Type, scope: &[Type], depth: usize) -> Expression {
    let known = scope.iter().positions(|&ty| ty == wanted).collect_vec();
    if !known.is_empty() && (depth == 0 || dice.one_in(if wanted == Type::Int { 6 } else { 2 })) {
        let index = dice.pick(&known);
        return Expression::new(&format!("v{index}"), move |scope| scope[index].clone());
    }
    match wanted {
        Type::Function => function(dice, scope, depth.saturating_sub(1)),
        _ if depth > 0 && dice.one_in(3) => local(dice, wanted, scope, depth),
        Type::Sequence | Type::Set if depth > 0 && dice.one_in(2) => {
            comprehension(dice, wanted, scope, depth - 1)
        }
        _ => {
            let fits = |(_, result, operands, _): &&Operation| {
                *result == wanted && (depth > 0 || *operands == [Type::Int])
            };
            let (text, _, types, meaning) = *dice.pick(&OPERATIONS.iter().filter(fits).collect_vec());
            let operands =
                types.iter().map(|&ty| roll(dice, ty, scope, depth.saturating_sub(1))).collect_vec();
            let text = operands.iter().fold(text.to_owned(), |text, part| text.replacen('$', &part.text, 1));
            Expression::new(&text, move |scope| {
                meaning(&operands.iter().map(|part| (part.meaning)(scope)).collect_vec())
            })
        }
    }
}

fn function(dice: &mut Dice, scope: &[Type], depth: usize) -> Expression {
    let (x, body) = (scope.len(), roll(dice, Type::Int, &[scope, &[Type::Int]].concat(), depth));
    let text = match dice.one_in(2) {
        true => format!("\\ v{x} @ {body:?}"),
        false => format!("let f(v{x}) = {body:?} within f"),
    };
    Expression::new(&text, move |scope| {
        let (body, scope) = (body.clone(), scope.to_vec());
        Value::Function(Rc::new(move |argument| body.with(&scope, Value::Int(argument)).int()))
    })
}

fn local(dice: &mut Dice, wanted: Type, scope: &[Type], depth: usize) -> Expression {
    let ty = dice.pick(&[Type::Int, Type::Sequence, Type::Set, Type::Function]);
    let value = roll(dice, ty, scope, depth / 2);
    let body = roll(dice, wanted, &[scope, &[ty]].concat(), depth - 1);
    // The value's own variables may hide this one, which it does not use.
    let text = format!("let v{} = {value:?} within {body:?}", scope.len());
    Expression::new(&text, move |scope| body.with(scope, (value.meaning)(scope)))
}

fn comprehension(dice: &mut Dice, wanted: Type, scope: &[Type], depth: usize) -> Expression {
    let (x, inner) = (scope.len(), [scope, &[Type::Int]].concat());
    let (source, item) = (roll(dice, wanted, scope, depth), roll(dice, Type::Int, &inner, depth));
    let (open, close) = if wanted == Type::Set { ('{', '}') } else { ('<', '>') };
    Expression::new(&format!("{open}{item:?} | v{x} <- {source:?}, 2 < v{x}{close}"), move |scope| {
        let source = (source.meaning)(scope);
        let items = source.items().filter(|&x| 2 < x).map(|x| item.with(scope, Value::Int(x)).int());
        if wanted == Type::Set { Value::set(items) } else { Value::sequence(items) }
    })
}

#[test]
fn a_program_has_its_plain_value_in_a_function_and_in_a_process() {
    let program = |dice: &mut Dice| roll(dice, Type::Int, &[Type::Int], 4);
    for_all(400, program, |program| {
        let values = ARGUMENTS.map(|argument| program.with(&[], Value::Int(argument)).int());
        let definitions = format!(
            "{LIBRARY}g(v0) = {program:?}\nP(v0) = a -> out!{program:?} -> SKIP
            Expected = ; x : <{}> @ a -> out!x -> SKIP\nArguments = <{}>\n",
            values.iter().join(", "),
            ARGUMENTS.iter().join(", "),
        );
        let assertions = ["a -> out!g(x) -> SKIP", "P(x)"];
        let assertions = assertions.map(|each| format!("assert Expected [T= ; x : Arguments @ {each}"));
        all_hold(&definitions, &assertions, Reduce::None)
    });
}
