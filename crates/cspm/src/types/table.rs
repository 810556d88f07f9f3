//! Types, held in one table in which a solved variable becomes a link.

use smallvec::SmallVec;

use super::class::Classes;
use crate::id;
use crate::syntax::{Class, Span, SymbolId, descend};

/// How deeply a type may nest.
const MAX_DEPTH: usize = 10_000;

id! {
    /// A type.
    pub(super) TypeId
}

impl TypeId {
    pub const UNKNOWN: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const BOOL: Self = Self(2);
    pub const CHAR: Self = Self(3);
    pub const EVENT: Self = Self(4);
    pub const PROC: Self = Self(5);
    pub const NO_FIELDS: Self = Self(6);
    pub const EVENTS: Self = Self(7);
    pub const STRING: Self = Self(8);
}

pub(super) type Types = SmallVec<[TypeId; 8]>;

/// A range of [`Table::lists`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct List {
    start: u32,
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Variable(Classes, Extent),
    /// A variable of the annotation that is being checked, which unifies only with itself.
    Rigid(Classes, SymbolId),
    Link(TypeId),
    /// The type of an expression that has an error. It unifies with every type.
    Unknown,
    Int,
    Bool,
    Char,
    Event,
    Proc,
    Data(SymbolId),
    Set(TypeId),
    Sequence(TypeId),
    Map(TypeId, TypeId),
    Tuple(List),
    Function(List, TypeId),
    /// `a.b`, in which `a` may yet turn out to take `b` as a field.
    Dot(TypeId, TypeId),
    /// `field => rest`.
    Needs(TypeId, TypeId),
    /// `fields =>* whole`. The fields are a variable, or a chain of `Needs` that ends in one or in `NoFields`.
    Extendable(TypeId, TypeId),
    NoFields,
}

/// The part of the script in which a type variable stands for one and the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// The current group of definitions.
    Group,
    /// The whole script, because it is part of a channel's, a constructor's or a module parameter's type.
    Script,
    /// Nowhere: each use of the definition gets a fresh copy.
    Generic,
}

/// Why two types cannot be made the same.
#[derive(Clone, Copy, Debug)]
pub(super) enum Clash {
    /// The expected and the found part that differ.
    Differ(TypeId, TypeId),
    Lacks(Class, TypeId),
    Infinite,
    /// A dotted pattern would have to cut up a value of this type.
    Split(TypeId),
    TooLarge,
}

pub(super) type Solved<T = ()> = Result<T, Clash>;

#[derive(Clone, Debug)]
pub(super) struct Table {
    types: Vec<Type>,
    lists: Vec<TypeId>,
    /// How many more steps may be taken. This bounds types that grow exponentially with the script's size.
    pub fuel: usize,
    depth: usize,
    /// Whether an expected `x.y`, with `x` a variable, may match a whole event or datatype value.
    pub may_split: bool,
    /// The text that is being checked.
    pub place: Span,
    /// The datatypes that have to have equality, each with a place that needs it.
    pub compared: Vec<(SymbolId, Span)>,
}

impl Default for Table {
    fn default() -> Self {
        use Type::*;
        let types =
            vec![Unknown, Int, Bool, Char, Event, Proc, NoFields, Set(TypeId::EVENT), Sequence(TypeId::CHAR)];
        Self {
            types,
            lists: Vec::new(),
            fuel: 0,
            depth: 0,
            may_split: true,
            place: Span::NONE,
            compared: Vec::new(),
        }
    }
}

impl Table {
    #[inline]
    pub fn add(&mut self, new: Type) -> TypeId {
        self.types.push(new);
        TypeId::new(self.types.len() - 1)
    }

    #[inline]
    pub fn replace(&mut self, id: TypeId, new: Type) {
        self.types[id.index()] = new;
    }

    pub fn fresh(&mut self) -> TypeId {
        self.add(Type::Variable(Classes::NONE, Extent::Group))
    }

    pub fn fresh_in(&mut self, class: Class) -> TypeId {
        self.add(Type::Variable(Classes::NONE.with(class), Extent::Group))
    }

    pub fn list(&mut self, items: &[TypeId]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(items);
        List { start, length: items.len() as u32 }
    }

    pub fn items(&self, list: List) -> Types {
        Types::from_slice(&self.lists[list.start as usize..][..list.length as usize])
    }

    pub fn set(&mut self, member: TypeId) -> TypeId {
        self.add(Type::Set(member))
    }

    pub fn sequence(&mut self, item: TypeId) -> TypeId {
        self.add(Type::Sequence(item))
    }

    pub fn tuple(&mut self, items: &[TypeId]) -> TypeId {
        let items = self.list(items);
        self.add(Type::Tuple(items))
    }

    pub fn function(&mut self, parameters: &[TypeId], result: TypeId) -> TypeId {
        let parameters = self.list(parameters);
        self.add(Type::Function(parameters, result))
    }

    /// `fields =>* whole`, for any fields.
    pub fn extendable(&mut self, whole: TypeId) -> TypeId {
        let fields = self.fresh();
        self.add(Type::Extendable(fields, whole))
    }

    /// Follows solved variables to the type that they stand for.
    #[inline]
    pub fn follow(&self, mut id: TypeId) -> (TypeId, Type) {
        loop {
            match self.types[id.index()] {
                Type::Link(next) => id = next,
                found => return (id, found),
            }
        }
    }

    /// What is known of a type's outermost form: never a link, nor an `Extendable` whose first field is known.
    #[inline]
    pub fn resolve(&mut self, id: TypeId) -> (TypeId, Type) {
        match self.types[id.index()] {
            Type::Link(_) | Type::Extendable(..) => self.unfold(id),
            plain => (id, plain),
        }
    }

    fn unfold(&mut self, start: TypeId) -> (TypeId, Type) {
        let (mut end, mut found) = self.follow(start);
        while let Type::Extendable(fields, whole) = found {
            let unfolded = match self.follow(fields).1 {
                Type::NoFields | Type::Unknown => Type::Link(whole),
                Type::Needs(field, more) => Type::Needs(field, self.add(Type::Extendable(more, whole))),
                _ => break,
            };
            self.replace(end, unfolded);
            (end, found) = self.follow(end);
        }
        let mut id = start;
        while let Type::Link(next) = self.types[id.index()] {
            self.replace(id, Type::Link(end));
            id = next;
        }
        (end, found)
    }

    /// The types that one is directly made of.
    pub fn children(&self, of: Type) -> Types {
        match of {
            Type::Set(only) | Type::Sequence(only) => Types::from_slice(&[only]),
            Type::Map(left, right)
            | Type::Dot(left, right)
            | Type::Needs(left, right)
            | Type::Extendable(left, right) => Types::from_slice(&[left, right]),
            Type::Tuple(items) => self.items(items),
            Type::Function(parameters, result) => {
                let mut children = self.items(parameters);
                children.push(result);
                children
            }
            _ => Types::new(),
        }
    }

    /// Takes one step of a computation over types.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Solved {
        self.fuel = self.fuel.saturating_sub(steps);
        if self.fuel == 0 { Err(Clash::TooLarge) } else { Ok(()) }
    }

    /// Runs one level of a recursion over types.
    #[inline]
    pub fn deeper<T>(&mut self, level: impl FnOnce(&mut Self) -> Solved<T>) -> Solved<T> {
        self.spend(1)?;
        if self.depth >= MAX_DEPTH {
            return Err(Clash::TooLarge);
        }
        self.depth += 1;
        let result = descend(|| level(self));
        self.depth -= 1;
        result
    }

    /// Calls `visit` on each variable of a type.
    pub fn each_variable(
        &mut self,
        id: TypeId,
        visit: &mut impl FnMut(&mut Self, TypeId, Type) -> Solved,
    ) -> Solved {
        self.spend(1)?;
        match self.resolve(id) {
            (id, variable @ (Type::Variable(..) | Type::Rigid(..))) => visit(self, id, variable),
            (_, simple) if simple.is_simple() => Ok(()),
            (_, compound) => self.deeper(|this| {
                this.children(compound).into_iter().try_for_each(|child| this.each_variable(child, visit))
            }),
        }
    }
}

impl Type {
    /// Whether it has neither parts nor anything left to solve.
    #[inline]
    pub fn is_simple(self) -> bool {
        use Type::*;
        matches!(self, Unknown | Int | Bool | Char | Event | Proc | Data(_) | NoFields)
    }
}
