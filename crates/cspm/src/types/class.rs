//! Which types belong to which classes.

use super::table::{Clash, Solved, Table, Type, TypeId};
use crate::syntax::Class;

/// A set of classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Classes(u8);

impl Classes {
    pub const NONE: Self = Self(0);

    pub fn with(self, class: Class) -> Self {
        Self(self.0 | 1 << class as u8)
    }

    pub fn iter(self) -> impl Iterator<Item = Class> {
        Class::ALL.into_iter().filter(move |&class| self.with(class) == self)
    }

    /// Whether every type in all of these classes is in `wanted`.
    pub fn implies(self, wanted: Class) -> bool {
        self.iter().any(|class| class == wanted || implies(class, wanted))
    }

    /// The classes in this set that no other class in it implies.
    pub fn essential(self) -> impl Iterator<Item = Class> {
        self.iter().filter(move |&class| !self.iter().any(|other| implies(other, class)))
    }
}

fn implies(class: Class, weaker: Class) -> bool {
    use Class::*;
    matches!((class, weaker), (Eq | Ord | Yieldable, Set) | (Ord, Eq) | (Yieldable, Complete))
}

impl Table {
    /// Requires a type to belong to a class.
    pub fn require(&mut self, class: Class, id: TypeId) -> Solved {
        use Class::{Complete, Eq, Ord, Yieldable};
        let (id, form) = self.resolve(id);
        let holds = match (form, class) {
            (Type::Unknown | Type::NoFields, _) => true,
            (Type::Variable(classes, extent), _) => {
                self.replace(id, Type::Variable(classes.with(class), extent));
                true
            }
            (Type::Rigid(classes, _), _) => classes.implies(class),
            (Type::Data(datatype), Eq) => {
                if self.compared.last().is_none_or(|&(last, _)| last != datatype) {
                    self.compared.push((datatype, self.place));
                }
                true
            }
            (Type::Event | Type::Data(_), _) => class != Ord,
            (Type::Extendable(fields, whole), Complete | Yieldable) => {
                self.unify(fields, TypeId::NO_FIELDS)?;
                return self.deeper(|this| this.require(class, whole));
            }
            (Type::Dot(..), Complete | Yieldable) => return self.require_whole(class, id),
            (_, Yieldable) | (Type::Function(..), _) => false,
            (Type::Int | Type::Char, _) => true,
            (Type::Bool | Type::Extendable(..), _) => class != Ord,
            (Type::Proc, _) => matches!(class, Class::Set | Complete),
            (Type::Needs(..), Complete) | (Type::Needs(..) | Type::Dot(..), Ord) => false,
            (_, Complete) => true,
            // Ordering by inclusion or by prefix needs only equality of the members.
            (Type::Set(item) | Type::Sequence(item), Ord) => {
                return self.deeper(|this| this.require(Eq, item));
            }
            _ => return self.require_all(class, &self.children(form)),
        };
        if holds { Ok(()) } else { Err(Clash::Lacks(class, id)) }
    }

    fn require_all(&mut self, class: Class, types: &[TypeId]) -> Solved {
        self.spend(types.len())?;
        self.deeper(|this| types.iter().try_for_each(|&each| this.require(class, each)))
    }

    /// Requires a class of a `Dot`, where the answer depends on how its parts are grouped.
    fn require_whole(&mut self, class: Class, id: TypeId) -> Solved {
        self.evaluate(id)?;
        match self.parts(id)?.as_slice() {
            [_, _, ..] if class == Class::Yieldable => Err(Clash::Lacks(class, id)),
            parts => self.require_all(class, parts),
        }
    }
}
