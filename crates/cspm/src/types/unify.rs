//! Unification of types.

use super::class::Classes;
use super::table::{Clash, Extent, Solved, Table, Type, TypeId};

impl Table {
    #[inline]
    pub fn unify(&mut self, expected: TypeId, found: TypeId) -> Solved {
        if expected == found {
            return Ok(());
        }
        let (expected, found) = (self.resolve(expected), self.resolve(found));
        match (expected.1, found.1) {
            _ if expected.0 == found.0 => Ok(()),
            (Type::Variable(classes, extent), _) => self.solve(expected.0, classes, extent, found.0),
            (_, Type::Variable(classes, extent)) => self.solve(found.0, classes, extent, expected.0),
            (left, right) if left == right => Ok(()),
            _ => self.deeper(|this| this.unify_forms(expected, found)),
        }
    }

    /// Runs `job` with [`Self::may_split`] set to the given value, and then restores it.
    pub fn splitting<T>(&mut self, may_split: bool, job: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.may_split, may_split);
        let result = job(self);
        self.may_split = before;
        result
    }

    fn unify_forms(&mut self, (expected, left): (TypeId, Type), (found, right): (TypeId, Type)) -> Solved {
        use Type::*;
        match (left, right) {
            (Unknown, _) | (_, Unknown) => Ok(()),
            (Tuple(a), Tuple(b)) | (Function(a, _), Function(b, _)) if a.length != b.length => {
                Err(Clash::Differ(expected, found))
            }
            (Set(_), Set(_))
            | (Sequence(_), Sequence(_))
            | (Map(..), Map(..))
            | (Tuple(_), Tuple(_))
            | (Function(..), Function(..))
            | (Extendable(..), Extendable(..)) => {
                let pairs = self.children(left).into_iter().zip(self.children(right));
                self.spend(pairs.len())?;
                pairs.into_iter().try_for_each(|(expected, found)| self.unify(expected, found))
            }
            (Dot(..), _) | (_, Dot(..)) | (Needs(..), Needs(..)) => self.unify_dotted(expected, found),
            (Extendable(fields, whole), _) => {
                let (rest, found) = self.peel(fields, whole, (found, right))?;
                self.unify(rest, found)
            }
            (_, Extendable(fields, whole)) => {
                let (rest, expected) = self.peel(fields, whole, (expected, left))?;
                self.unify(expected, rest)
            }
            _ => Err(Clash::Differ(expected, found)),
        }
    }

    /// Gives `fields =>* whole` the first field of `other`, or none, and returns what remains of the two.
    fn peel(&mut self, fields: TypeId, whole: TypeId, other: (TypeId, Type)) -> Solved<(TypeId, TypeId)> {
        match other.1 {
            Type::Needs(field, rest) => Ok((self.take_field(fields, whole, field)?, rest)),
            _ => self.unify(fields, TypeId::NO_FIELDS).map(|()| (whole, other.0)),
        }
    }

    /// What `fields =>* whole` becomes if `field` is its first field.
    pub fn take_field(&mut self, fields: TypeId, whole: TypeId, field: TypeId) -> Solved<TypeId> {
        let more = self.fresh();
        let chain = self.add(Type::Needs(field, more));
        self.unify(fields, chain)?;
        Ok(self.add(Type::Extendable(more, whole)))
    }

    /// Makes `variable` stand for `solution`.
    fn solve(&mut self, variable: TypeId, classes: Classes, extent: Extent, solution: TypeId) -> Solved {
        if !self.follow(solution).1.is_simple() {
            if self.adopt(variable, extent, solution).is_err() {
                // Evaluating the dots may consume the variable as a field, or yield the variable itself.
                self.evaluate(solution)?;
                if self.resolve(solution).0 == variable {
                    return Ok(());
                }
                if let (_, Type::Extendable(fields, whole)) = self.resolve(solution) {
                    self.unify(fields, TypeId::NO_FIELDS)?;
                    return self.deeper(|this| this.unify(variable, whole));
                }
                self.adopt(variable, extent, solution)?;
            }
            if self.follow(variable) != (variable, Type::Variable(classes, extent)) {
                return self.deeper(|this| this.unify(variable, solution));
            }
        }
        // If the solution lacks a class, the variable stays unsolved so that the error can show it.
        classes.iter().try_for_each(|class| self.require(class, solution))?;
        match self.follow(variable) {
            (end, Type::Variable(..)) if end == variable && self.resolve(solution).0 != variable => {
                self.replace(variable, Type::Link(solution));
                Ok(())
            }
            _ => self.deeper(|this| this.unify(variable, solution)),
        }
    }

    /// Checks that `solution` does not contain `variable`, and gives its variables that one's extent.
    fn adopt(&mut self, variable: TypeId, extent: Extent, solution: TypeId) -> Solved {
        self.each_variable(solution, &mut |this, id, inner| {
            if id == variable {
                return Err(Clash::Infinite);
            }
            if let (Extent::Script, Type::Variable(classes, _)) = (extent, inner) {
                this.replace(id, Type::Variable(classes, Extent::Script));
            }
            Ok(())
        })
    }
}
