//! Types as a script writes them, in `f :: Eq a => (a) -> Bool`.

use super::SymbolId;

/// A property that a type variable can be made to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Can be compared with `==`.
    Eq,
    /// Can be compared with `<`.
    Ord,
    /// Can be a member of a set.
    Set,
    /// Lacks no fields.
    Complete,
    /// Is an event or a datatype's value.
    Yieldable,
}

impl Class {
    /// Every class.
    pub const ALL: [Self; 5] = [Self::Eq, Self::Ord, Self::Set, Self::Complete, Self::Yieldable];

    /// Its name in an annotation.
    pub fn name(self) -> &'static str {
        match self {
            Self::Eq => "Eq",
            Self::Ord => "Ord",
            Self::Set => "Set",
            Self::Complete => "Complete",
            Self::Yieldable => "Yieldable",
        }
    }
}

/// A written type whose names are `N`.
#[derive(Clone, Debug)]
pub enum TypeExpr<N = TypeName> {
    /// A named type, or a variable.
    Name(N),
    /// `{a}`.
    Set(Box<Self>),
    /// `<a>`.
    Sequence(Box<Self>),
    /// `(| key => value |)`.
    Map(Box<Self>, Box<Self>),
    /// In round brackets. One item is just that item.
    Tuple(Vec<Self>),
    /// `(a, b) -> result`.
    Function(Vec<Self>, Box<Self>),
    /// `a.b`.
    Dot(Box<Self>, Box<Self>),
    /// `field => rest`.
    Needs(Box<Self>, Box<Self>),
    /// `fields =>* whole`.
    Extendable(N, Box<Self>),
}

/// What a name in a type stands for.
#[derive(Clone, Copy, Debug)]
pub enum TypeName {
    /// The integers.
    Int,
    /// The truth values.
    Bool,
    /// The characters.
    Char,
    /// The events.
    Event,
    /// The processes.
    Proc,
    /// A datatype of the script.
    Datatype(SymbolId),
    /// A variable of this annotation or of one around it.
    Variable(SymbolId),
    /// A name that has been reported as wrong.
    Unknown,
}

/// The declared type of a symbol.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// The variables that it introduces.
    pub variables: Vec<(SymbolId, Vec<Class>)>,
    /// The type itself.
    pub body: TypeExpr,
    /// Whether this is an instance's copy of an annotation in its module.
    pub in_instance: bool,
}
