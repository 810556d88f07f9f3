//! The types of dotted values.
//!
//! A channel or constructor has the type `a => b => whole`, and each dot supplies a field. While a part is still a
//! variable, nothing says how many fields it fills, so a `Dot` is left as it is for as long as possible. When it
//! has to be read, FDR's rule is followed, since scripts depend on it: a variable in the middle fills one field,
//! and one at the end fills all that are left. To *read* a dotted type is to evaluate it by that rule.

use super::table::{Clash, Solved, Table, Type, TypeId, Types};

/// How many fields a variable at the end fills.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    One,
    All,
}

/// The parts of a dotted type that are still to be read, the next one last.
struct Parts(Types);

impl Parts {
    fn of(parts: &[TypeId]) -> Self {
        Self(parts.iter().rev().copied().collect())
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the next part. It is split only now, because reading earlier parts may have solved it as a `Dot`.
    fn next(&mut self, table: &mut Table) -> Solved<(TypeId, Type)> {
        let mut next = self.0.pop().unwrap_or(TypeId::UNKNOWN);
        loop {
            table.spend(1)?;
            match table.resolve(next) {
                (_, Type::Dot(left, right)) => {
                    self.0.push(right);
                    next = left;
                }
                part => return Ok(part),
            }
        }
    }

    /// The one part that is left, if it is a variable.
    fn last_variable(&self, table: &mut Table) -> Option<TypeId> {
        let [last] = *self.0 else { return None };
        matches!(table.resolve(last).1, Type::Variable(..)).then_some(last)
    }

    /// `first` and all that is left, as one type.
    fn after(mut self, first: TypeId, table: &mut Table) -> TypeId {
        self.0.push(first);
        self.0.reverse();
        table.dot(&self.0)
    }
}

impl Table {
    /// `a.b.c`.
    pub fn dot(&mut self, parts: &[TypeId]) -> TypeId {
        let joined = parts.iter().rev().copied().reduce(|rest, part| self.add(Type::Dot(part, rest)));
        joined.unwrap_or(TypeId::UNKNOWN)
    }

    /// `a => b => whole`.
    pub fn needing(&mut self, fields: &[TypeId], whole: TypeId) -> TypeId {
        fields.iter().rev().fold(whole, |rest, &field| self.add(Type::Needs(field, rest)))
    }

    /// The parts between the dots of a type.
    pub fn parts(&mut self, of: TypeId) -> Solved<Types> {
        let (mut rest, mut parts) = (Parts::of(&[of]), Types::new());
        while !rest.is_empty() {
            parts.push(rest.next(self)?.0);
        }
        Ok(parts)
    }

    /// The fields that a type lacks, and what it is once it has them.
    pub fn missing(&mut self, mut of: TypeId) -> Solved<(Types, TypeId)> {
        let mut fields = Types::new();
        while let (_, Type::Needs(field, rest)) = self.resolve(of) {
            fields.extend(self.parts(field)?);
            of = rest;
        }
        Ok((fields, of))
    }

    /// Reads every `Dot` in a type, supplying fields to the channels and constructors that lack them.
    #[inline]
    pub fn evaluate(&mut self, id: TypeId) -> Solved {
        match self.resolve(id) {
            (id, Type::Dot(..)) => self.deeper(|this| this.evaluate_dot(id)),
            (
                _,
                inner @ (Type::Set(_)
                | Type::Sequence(_)
                | Type::Map(..)
                | Type::Tuple(_)
                | Type::Function(..)),
            ) => self.deeper(|this| {
                let children = this.children(inner);
                this.spend(children.len())?;
                children.into_iter().try_for_each(|child| this.evaluate(child))
            }),
            _ => Ok(()),
        }
    }

    fn evaluate_dot(&mut self, id: TypeId) -> Solved {
        let parts = self.parts(id)?;
        let takes_fields = |&part: &TypeId| {
            matches!(self.follow(part).1, Type::Needs(..) | Type::Extendable(..) | Type::Unknown)
        };
        if parts.iter().any(takes_fields) {
            let read = self.read(Parts::of(&parts), Reach::All)?;
            let read = self.dot(&read);
            // A recursive call may already have evaluated this type.
            if self.follow(id).0 == id && self.follow(read).0 != id {
                self.replace(id, Type::Link(read));
            }
        }
        Ok(())
    }

    /// The parts that remain when each has taken the fields that it needs from those after it.
    fn read(&mut self, mut parts: Parts, reach: Reach) -> Solved<Types> {
        let mut read = Types::new();
        while !parts.is_empty() {
            match parts.next(self)? {
                (_, Type::Unknown) => return Ok(Types::from_slice(&[TypeId::UNKNOWN])),
                (head, Type::Needs(..) | Type::Extendable(..)) if !parts.is_empty() => {
                    let fed = self.feed(head, &mut parts, reach)?;
                    parts.0.push(fed);
                }
                (part, _) => read.push(part),
            }
        }
        Ok(read)
    }

    /// What `head` becomes when it takes the next of `parts`.
    fn feed(&mut self, head: TypeId, parts: &mut Parts, reach: Reach) -> Solved<TypeId> {
        let (field, rest) = match self.resolve(head).1 {
            Type::Needs(field, rest) => (field, rest),
            Type::Extendable(fields, whole) if reach == Reach::One => {
                let field = parts.next(self)?.0;
                return self.take_field(fields, whole, field);
            }
            Type::Extendable(fields, whole) => {
                let all = Parts(std::mem::take(&mut parts.0));
                let all = self.deeper(|this| this.read(all, reach))?;
                let chain = self.needing(&all, TypeId::NO_FIELDS);
                return self.unify(fields, chain).map(|()| whole);
            }
            _ => return Ok(head),
        };
        let wanted = self.resolve(field).1;
        if let Type::Dot(first, more) = wanted {
            return Ok(self.needing(&[first, more], rest));
        }
        match parts.next(self)? {
            (last, Type::Variable(..)) if parts.is_empty() && reach == Reach::All => {
                let (fields, whole) = self.missing(head)?;
                let fields = self.dot(&fields);
                self.unify(fields, last).map(|()| whole)
            }
            (_, Type::Unknown) => Ok(TypeId::UNKNOWN),
            (_, Type::Extendable(fields, whole)) => {
                self.unify(field, whole).map(|()| self.add(Type::Extendable(fields, rest)))
            }
            // A field that itself lacks fields takes the following parts first.
            (part, Type::Needs(..)) if !matches!(wanted, Type::Needs(..)) => {
                let (fields, whole) = self.missing(part)?;
                self.unify(field, whole).map(|()| self.needing(&fields, rest))
            }
            (part, _) => self.unify(field, part).map(|()| rest),
        }
    }

    /// `head.part`, if that can be read without a guess.
    #[inline]
    pub fn feed_known(&mut self, head: TypeId, part: TypeId) -> Option<Solved<TypeId>> {
        let Type::Needs(field, rest) = self.resolve(head).1 else { return None };
        match (self.resolve(field).1, self.resolve(part).1) {
            (Type::Dot(..) | Type::Needs(..) | Type::Variable(..), _) => None,
            (_, Type::Variable(..) | Type::Dot(..) | Type::Extendable(..) | Type::Unknown) => None,
            (_, Type::Needs(..)) => Some(self.feed(head, &mut Parts::of(&[part]), Reach::One)),
            _ => Some(self.unify(field, part).map(|()| rest)),
        }
    }

    /// Unifies two types of which one is a `Dot`, or both lack fields.
    pub fn unify_dotted(&mut self, expected: TypeId, found: TypeId) -> Solved {
        match (self.resolve(expected).1, self.resolve(found).1) {
            (Type::Dot(..), Type::Dot(..)) => self.align(Parts::of(&[expected]), Parts::of(&[found])),
            (Type::Dot(..), _) => {
                let head = Parts::of(&[expected]).next(self)?.1;
                let whole = matches!(self.resolve(found).1, Type::Event | Type::Data(_) | Type::Needs(..));
                if whole && !self.may_split && matches!(head, Type::Variable(..)) {
                    return Err(Clash::Split(found));
                }
                let (expected, found) = self.reduce_to(expected, found).map_err(Clash::reversed)?;
                self.unify(expected, found)
            }
            (_, Type::Dot(..)) => {
                let (found, expected) = self.reduce_to(found, expected)?;
                self.unify(expected, found)
            }
            _ => self.splitting(true, |this| this.unify_unfinished(expected, found)),
        }
    }

    /// Turns the claim that a `Dot` is the undotted type `target` into a simpler pair of types.
    fn reduce_to(&mut self, dotted: TypeId, target: TypeId) -> Solved<(TypeId, TypeId)> {
        let parts = self.parts(dotted)?;
        let form = self.resolve(target).1;
        let takes_fields =
            matches!(form, Type::Event | Type::Data(_) | Type::Needs(..) | Type::Extendable(..));
        let read = match form {
            Type::Extendable(..) => self.read(Parts::of(&parts), Reach::One)?,
            // The target decides how the parts are grouped: in `c.x.1`, the last may be a field of `x`.
            _ if takes_fields => parts,
            _ => self.read(Parts::of(&parts), Reach::All)?,
        };
        match (read.as_slice(), self.resolve(read[0]).1) {
            (&[whole], _) => Ok((whole, target)),
            (_, Type::Variable(..) | Type::Needs(..) | Type::Extendable(..) | Type::Unknown)
                if takes_fields =>
            {
                Ok((read[0], self.needing(&read[1..], target)))
            }
            _ => Err(Clash::Differ(target, self.dot(&read))),
        }
    }

    /// Unifies two types that both lack fields.
    fn unify_unfinished(&mut self, expected: TypeId, found: TypeId) -> Solved {
        let ((left, left_whole), (right, right_whole)) = (self.missing(expected)?, self.missing(found)?);
        let mut open = |whole| match self.resolve(whole).1 {
            Type::Extendable(fields, _) => Some(self.follow(fields).0),
            _ => None,
        };
        let (left_open, right_open) = (open(left_whole), open(right_whole));
        if left_open.is_none() && right_open.is_none() {
            self.unify(left_whole, right_whole)?;
            return self.align(Parts::of(&left), Parts::of(&right));
        }
        // The known fields of an extendable type are the first ones, and any further ones are still unknown.
        let (left, right) = (self.first_fields(&left, left_open)?, self.first_fields(&right, right_open)?);
        left.iter().zip(&right).try_for_each(|(&expected, &found)| self.unify(expected, found))?;
        let mut beyond =
            |longer: &[TypeId], other: &[TypeId], other_open: Option<TypeId>, whole| match other_open {
                Some(_) if left_open != right_open => {
                    self.needing(longer.get(other.len()..).unwrap_or_default(), whole)
                }
                _ => whole,
            };
        let (expected, found) =
            (beyond(&left, &right, right_open, left_whole), beyond(&right, &left, left_open, right_whole));
        self.unify(expected, found)
    }

    fn first_fields(&mut self, fields: &[TypeId], open: Option<TypeId>) -> Solved<Types> {
        let read = self.read(Parts::of(fields), Reach::All)?;
        read.into_iter()
            .map(|field| if open.is_some() { Ok(self.missing(field)?.1) } else { Ok(field) })
            .collect()
    }

    /// Unifies two lists of parts, which may group the same fields differently.
    fn align(&mut self, mut expected: Parts, mut found: Parts) -> Solved {
        loop {
            let (left, right) = (expected.next(self)?, found.next(self)?);
            if expected.is_empty() || found.is_empty() {
                let (left, right) = (expected.after(left.0, self), found.after(right.0, self));
                return self.unify(left, right);
            }
            let (head, rest, other, others) = match (left.1, right.1) {
                (Type::Unknown, _) | (_, Type::Unknown) => return Ok(()),
                (Type::Needs(..), _) => (left.0, &mut expected, right.0, &mut found),
                (_, Type::Needs(..)) => (right.0, &mut found, left.0, &mut expected),
                _ => {
                    self.unify(left.0, right.0)?;
                    continue;
                }
            };
            others.0.push(other);
            if let Some(last) = rest.last_variable(self) {
                // The variable stands for the head's missing fields, and for all later parts of the other list.
                let (mut fields, whole) = self.missing(head)?;
                let others = self.read(Parts(std::mem::take(&mut others.0)), Reach::All)?;
                self.unify(whole, others[0])?;
                fields.extend_from_slice(&others[1..]);
                let all = self.dot(&fields);
                return self.unify(all, last);
            }
            let fed = self.feed(head, rest, Reach::One)?;
            rest.0.push(fed);
        }
    }
}

impl Clash {
    /// The same clash, with what was expected and what was found changing places.
    fn reversed(self) -> Self {
        match self {
            Self::Differ(expected, found) => Self::Differ(found, expected),
            other => other,
        }
    }
}
