//! The built-in functions on sets, sequences and relations.

use std::rc::Rc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Code, Op};
use super::datum::{Data, Datum};
use super::expr::Frame;
use super::set::{Set, Shape};
use super::value::{Callee, Value, expected};
use super::{Error, Evaluator, Result};
use crate::syntax::Builtin;

/// How many values a built-in function works on. For the timed ones `tock` comes first.
pub(super) fn arity(builtin: Builtin) -> usize {
    use Builtin::*;
    match builtin {
        Union
        | Inter
        | Diff
        | Member
        | Elem
        | MapLookup
        | MapMember
        | MapUpdateMultiple
        | MapDelete
        | Maps
        | Buffer
        | Wait
        | TimedPriority
        | Prioritise
        | PrioritiseNoCache
        | Mtransclose
        | RelationalImage
        | RelationalInverseImage => 2,
        MapUpdate | WeakBuffer | TraceWatchdog | FailureWatchdog => 3,
        SignalBuffer | PrioritisePo => 4,
        _ => 1,
    }
}

impl Evaluator {
    #[inline(never)]
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Code],
        frame: Frame,
    ) -> Result<Value> {
        match arguments {
            [Code { op: Op::Builtin(Builtin::ToSeq, set), .. }] if builtin == Builtin::MapFromList => {
                let pairs = self.set_code(&set[0], frame)?;
                self.map_of_set(pairs)
            }
            [only] => {
                let only = self.eval(only, frame)?;
                self.unary_builtin(builtin, only)
            }
            [first, second] => {
                let (first, second) = (self.eval(first, frame)?, self.eval(second, frame)?);
                self.binary_builtin(builtin, first, second)
            }
            _ => {
                let values = arguments.iter().map(|code| self.eval(code, frame)).collect::<Result<_>>()?;
                self.apply_builtin(builtin, values)
            }
        }
    }

    #[inline(never)]
    pub(super) fn apply_builtin(
        &mut self,
        builtin: Builtin,
        mut values: SmallVec<[Value; 4]>,
    ) -> Result<Value> {
        if values.len() < arity(builtin) {
            return Ok(Value::function(Callee::Builtin(builtin), values));
        }
        for value in &mut values {
            *value = self.evaluated(value.clone())?;
        }
        match &values[..] {
            [only] => self.unary_builtin(builtin, only.clone()),
            [first, second] => self.binary_builtin(builtin, first.clone(), second.clone()),
            [map, key, value] if builtin == Builtin::MapUpdate => {
                self.map_update(map, key, Some(value.clone()))
            }
            values => self.process_builtin(builtin, values).map(Value::process),
        }
    }

    #[inline(never)]
    fn unary_builtin(&mut self, builtin: Builtin, value: Value) -> Result<Value> {
        Ok(match builtin {
            Builtin::Head | Builtin::Tail => {
                let empty = || Error::new(format!("{} of the empty sequence", builtin.name()));
                let (head, tail) = self.uncons(value)?.ok_or_else(empty)?;
                self.evaluated(if builtin == Builtin::Head { head } else { tail })?
            }
            Builtin::Null => Value::bool(matches!(value, Value::Data(Datum::NIL))),
            Builtin::Length => Value::Int(self.length(value)? as i64),
            Builtin::Concat => self.concat(value)?,
            Builtin::Card => Value::Int(self.card(&value.into_set()?)?),
            Builtin::Empty => Value::bool(self.is_empty(&value.into_set()?)?),
            Builtin::ToSet => Value::Set(Set::sorting(self.frozen_items(value)?)),
            Builtin::ToSeq => self.sequence_of(&value.into_set()?)?,
            Builtin::UnionAll => {
                let sets = self.member_sets(value)?;
                let union = self.store.union_all(&sets, &mut self.meter)?;
                Value::Set(self.built(union)?)
            }
            Builtin::InterAll => {
                let mut sets = self.member_sets(value)?.into_iter().map(Value::Set);
                let first = sets.next().unwrap_or_else(|| Value::Set(Set::empty()));
                sets.try_fold(first, |a, b| self.binary_builtin(Builtin::Inter, a, b))?
            }
            Builtin::Subsets => Value::Set(Set::new(Shape::Subsets(value.into_set()?))),
            Builtin::Sequences => Value::Set(Set::new(Shape::Sequences(value.into_set()?))),
            Builtin::Productions => {
                self.freeze(&value).and_then(|value| self.productions(&[value])).map(Value::Set)?
            }
            Builtin::Extensions => {
                self.freeze(&value).and_then(|value| self.extensions(value)).map(Value::Set)?
            }
            Builtin::Transpose => {
                let pairs = self.pairs(value)?;
                Value::Set(self.set_of(pairs, |this, (a, b)| this.store.row(Datum::TUPLE, &[b, a]))?)
            }
            Builtin::MapFromList => self.map_extend(&Value::Map(Rc::default()), value, false)?,
            Builtin::MapToList => self.map_to_list(&value)?,
            Builtin::Show => {
                let text = self.freeze(&value).and_then(|value| self.text(value))?;
                self.allocate(text.len() * size_of::<Value>())?;
                Value::string(&text)
            }
            Builtin::Error => {
                let message: String =
                    self.frozen_items(value)?.into_iter().filter_map(Datum::as_char).collect();
                return Err(Error::new(message));
            }
            _ => Value::process(self.process_builtin(builtin, &[value])?),
        })
    }

    #[inline(never)]
    fn binary_builtin(&mut self, builtin: Builtin, a: Value, b: Value) -> Result<Value> {
        Ok(match builtin {
            Builtin::Union | Builtin::Inter | Builtin::Diff => {
                let (a, b) = (a.into_set()?, b.into_set()?);
                self.steps(1 + a.bytes().max(b.bytes()) / 64)?;
                self.meter.reserve(match builtin {
                    Builtin::Union => a.bytes() + b.bytes(),
                    Builtin::Inter => 0,
                    _ => a.bytes(),
                })?;
                let set = match builtin {
                    Builtin::Union => self.store.union(&a, &b, &mut self.meter),
                    Builtin::Inter => self.store.inter(&a, &b, &mut self.meter),
                    _ => self.store.diff(&a, &b, &mut self.meter),
                };
                Value::Set(self.built(set?)?)
            }
            Builtin::Member => {
                let (member, set) = (self.freeze(&a)?, b.into_set()?);
                self.steps(set.weight as usize / 4)?;
                Value::bool(self.store.contains(&set, member))
            }
            Builtin::Elem => Value::bool(self.any_item(b, |this, item| this.is_equal(&a, &item))?),
            Builtin::Maps => Value::Set(self.built(Set::new(Shape::Maps(a.into_set()?, b.into_set()?)))?),
            Builtin::MapMember => Value::bool(self.map_find(&a, &b)?.is_some()),
            Builtin::MapLookup => match self.map_find(&a, &b)? {
                Some(value) => self.evaluated(value)?,
                None => return Err(Error::new(format!("the map has no key {}", self.glimpse(&b)))),
            },
            Builtin::MapDelete => self.map_update(&a, &b, None)?,
            Builtin::MapUpdateMultiple => self.map_extend(&a, b, true)?,
            Builtin::RelationalImage => Value::Set(self.image(a, &b, false)?),
            Builtin::RelationalInverseImage => Value::Set(self.image(a, &b, true)?),
            Builtin::Mtransclose => Value::Set(self.representatives(a, &*b.into_set()?)?),
            _ => Value::process(self.process_builtin(builtin, &[a, b])?),
        })
    }

    fn frozen_items(&mut self, sequence: Value) -> Result<Data> {
        let mut items = Data::new();
        self.any_item(sequence, |this, item| {
            items.push(this.freeze(&item)?);
            Ok(false)
        })?;
        Ok(items)
    }

    fn member_sets(&mut self, sets: Value) -> Result<Vec<Rc<Set>>> {
        self.list(&sets.into_set()?)?.members().iter().map(|&set| self.thaw(set).into_set()).collect()
    }

    /// The members of a set of pairs.
    pub(super) fn pairs(&mut self, relation: Value) -> Result<Vec<(Datum, Datum)>> {
        let relation = self.list(&relation.into_set()?)?;
        self.allocate(2 * relation.bytes())?;
        let pair = |&pair: &Datum| match self.store.parts(pair, Datum::TUPLE) {
            Some(&[a, b]) => Ok((a, b)),
            _ => Err(expected("a set of pairs")),
        };
        relation.members().iter().map(pair).collect()
    }

    /// What a relation, or its inverse, relates a value to. Each relation is indexed once.
    fn image(&mut self, relation: Value, value: &Value, inverse: bool) -> Result<Rc<Set>> {
        let key = (self.freeze(&relation)?, inverse);
        if !self.partners.contains_key(&key) {
            let mut partners: FxHashMap<Datum, Data> = FxHashMap::default();
            for (a, b) in self.pairs(relation)? {
                let (from, to) = if inverse { (b, a) } else { (a, b) };
                self.steps(2)?;
                partners.entry(from).or_default().push(to);
            }
            self.partners
                .insert(key, partners.into_iter().map(|(from, to)| (from, Set::sorting(to))).collect());
        }
        let value = self.freeze(value)?;
        Ok(self.partners[&key].get(&value).cloned().unwrap_or_else(Set::empty))
    }

    /// `mtransclose`: pairs the least member of `domain` in each class of the relation with each other one.
    fn representatives(&mut self, relation: Value, domain: &Set) -> Result<Rc<Set>> {
        let pairs = self.pairs(relation)?;
        let values = Set::of(pairs.iter().flat_map(|&(a, b)| [a, b]));
        let index = |value: Datum| values.members().partition_point(|&other| other < value);
        let mut classes = UnionFind::new(values.members().len());
        for (a, b) in pairs {
            self.steps(4)?;
            classes.union(index(a), index(b));
        }
        let (mut least, mut result) = (FxHashMap::default(), Data::new());
        let domain = self.store.filter(values.members(), domain, true, &mut self.meter)?;
        for &value in self.metered(|this, meter| this.in_order(&domain, meter))? {
            self.steps(4)?;
            let representative = *least.entry(classes.find_mut(index(value))).or_insert(value);
            if representative != value {
                result.push(self.store.row(Datum::TUPLE, &[representative, value]));
            }
        }
        Ok(Set::sorting(result))
    }
}
