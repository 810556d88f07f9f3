//! Symbolic values, shared by the two methods under comparison. Terms are simplified and interned as they
//! are built, so that equal ids mean equal values.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::symbols::{Literal, Token};
use crate::android::dex::{Arithmetic, Comparison, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Term(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// Any value: an argument, or what a call or a read gave.
    Variable(usize),
    Literal(Literal),
    /// A string, a class, or another value that never changes.
    Constant(Token),
    This,
    Sdk,
    /// An object of this class, made by this instruction, whose constructor has yet to run.
    Unbuilt(Token, usize),
    Apply(Function, Term, Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    Binary(Arithmetic, Number),
    /// A conversion or three-way comparison, by opcode.
    Convert(u8),
    InstanceOf,
    IsNan,
    Equal,
    Less,
}

/// A comparison, reduced to a constant or to the truth of one term.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Condition {
    Decided(bool),
    Is(Term, bool),
}

pub(super) struct Terms {
    nodes: indexmap::IndexSet<Node, FxBuildHasher>,
    min_sdk: i64,
}

impl Terms {
    pub fn new(min_sdk: u32) -> Self {
        Self { nodes: indexmap::IndexSet::default(), min_sdk: min_sdk.into() }
    }

    pub fn make(&mut self, node: Node) -> Term {
        Term(self.nodes.insert_full(node).0)
    }

    pub fn node(&self, term: Term) -> Node {
        self.nodes[term.0]
    }

    pub fn fresh(&mut self) -> Term {
        self.make(Node::Variable(self.nodes.len()))
    }

    pub fn number(&mut self, bits: i64) -> Term {
        self.make(Node::Literal(Literal::Number(bits)))
    }

    pub fn as_number(&self, term: Term) -> Option<i64> {
        match self.node(term) {
            Node::Literal(Literal::Number(bits)) => Some(bits),
            _ => None,
        }
    }

    pub fn apply(&mut self, function: Function, a: Term, b: Term) -> Term {
        use Arithmetic::{Add, And, Mul, Or, Sub, Xor};
        let folded = match (function, self.as_number(a), self.as_number(b)) {
            (Function::Binary(arithmetic, number), Some(a), Some(b)) => arithmetic.apply(number, a, b),
            (Function::Convert(opcode), Some(a), _) => convert(opcode, a),
            (Function::Binary(Sub, number @ (Number::Int | Number::Long)), _, Some(b)) => {
                let negated = self.number(Sub.apply(number, 0, b).unwrap_or_default());
                return self.apply(Function::Binary(Add, number), a, negated);
            }
            _ => None,
        };
        if let Some(bits) = folded {
            return self.number(bits);
        }
        let commutes = matches!(function, Function::Binary(Add | Mul | And | Or | Xor, _) | Function::Equal);
        // A literal goes second, so that the order does not depend on when it was first seen.
        let rank = |term| (matches!(self.node(term), Node::Literal(_)), term);
        let (a, b) = if commutes && rank(b) < rank(a) { (b, a) } else { (a, b) };
        self.make(Node::Apply(function, a, b))
    }

    pub fn compare(&mut self, comparison: Comparison, a: Term, b: Term) -> Condition {
        let (function, a, b, truth) = match comparison {
            Comparison::Eq => (Function::Equal, a, b, true),
            Comparison::Ne => (Function::Equal, a, b, false),
            Comparison::Lt => (Function::Less, a, b, true),
            Comparison::Ge => (Function::Less, a, b, false),
            Comparison::Gt => (Function::Less, b, a, true),
            Comparison::Le => (Function::Less, b, a, false),
        };
        let holds = match (function, self.node(a), self.node(b)) {
            _ if a == b => function == Function::Equal,
            (Function::Equal, Node::Literal(_), Node::Literal(_)) => false,
            (Function::Less, Node::Literal(Literal::Number(a)), Node::Literal(Literal::Number(b))) => a < b,
            (Function::Less, Node::Literal(Literal::Number(bound)), _) if bound < i32::MAX.into() => {
                let above = self.number(bound + 1);
                return self.compare(if truth { Comparison::Ge } else { Comparison::Lt }, b, above);
            }
            // The app cannot be installed below its oldest API level, and compilers make use of that.
            (Function::Less, Node::Sdk, Node::Literal(Literal::Number(level))) if level <= self.min_sdk => {
                false
            }
            _ => return Condition::Is(self.apply(function, a, b), truth),
        };
        Condition::Decided(holds == truth)
    }
}

/// The conversions that compilers fold.
fn convert(opcode: u8, bits: i64) -> Option<i64> {
    let float = |value: f32| i64::from(value.to_bits() as i32);
    match opcode {
        0x7b => Some((bits as i32).wrapping_neg().into()),
        0x81 => Some(bits),
        0x82 => Some(float(bits as f32)),
        0x83 => Some((bits as f64).to_bits() as i64),
        0x84 => Some((bits as i32).into()),
        0x87 => Some((f32::from_bits(bits as u32) as i32).into()),
        0x89 => Some(f64::from(f32::from_bits(bits as u32)).to_bits() as i64),
        0x8c => Some(float(f64::from_bits(bits as u64) as f32)),
        0x8d => Some((bits as i8).into()),
        0x8e => Some((bits as u16).into()),
        0x8f => Some((bits as i16).into()),
        _ => None,
    }
}

/// Anti-unification: finds the most specific terms of which both an earlier and a later one are instances.
#[derive(Default)]
pub(super) struct Generaliser {
    pairs: FxHashMap<(Term, Term), Term>,
    /// What each earlier variable stands for in the later terms.
    bound: FxHashMap<Term, Term>,
    /// Whether the later terms were not already instances of the earlier ones.
    pub widened: bool,
}

impl Generaliser {
    pub fn join(&mut self, terms: &mut Terms, earlier: Term, later: Term) -> Term {
        if let Some(&joined) = self.pairs.get(&(earlier, later)) {
            return joined;
        }
        let joined = match (terms.node(earlier), terms.node(later)) {
            (Node::Variable(_), _) => {
                self.widened |= self.bound.insert(earlier, later).is_some();
                terms.fresh()
            }
            (Node::Apply(function, a, b), Node::Apply(other, c, d)) if function == other => {
                let (first, second) = stacker::maybe_grow(64 << 10, 1 << 20, || {
                    (self.join(terms, a, c), self.join(terms, b, d))
                });
                terms.apply(function, first, second)
            }
            _ if earlier == later => earlier,
            _ => {
                self.widened = true;
                terms.fresh()
            }
        };
        self.pairs.insert((earlier, later), joined);
        joined
    }

    /// Whether these two have already been joined, or are one and the same constant.
    pub fn relates(&self, terms: &Terms, earlier: Term, later: Term) -> bool {
        let rigid = || !matches!(terms.node(earlier), Node::Variable(_) | Node::Apply(..));
        self.pairs.contains_key(&(earlier, later)) || earlier == later && rigid()
    }
}
