//! CSPm values as plain data, which outlive the session that evaluated them.
//!
//! ```
//! use aeting::{check::Session, value::Value};
//!
//! let mut session = Session::from_source("lift.csp", "channel call : {0..3}")?;
//! let Value::Dotted(event) = session.value("call.(1 + 1)")? else { unreachable!() };
//! assert_eq!((event.head.as_deref(), &event.fields[..]), (Some("call"), &[Value::Int(2)][..]));
//! # Ok::<(), aeting::check::Error>(())
//! ```

/// A fully evaluated value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// An integer.
    Int(i64),
    /// A truth value.
    Bool(bool),
    /// A character.
    Char(char),
    /// A tuple.
    Tuple(Vec<Value>),
    /// A sequence. A string is a sequence of characters.
    Sequence(Vec<Value>),
    /// The members of a set, in the order in which they are printed.
    Set(Vec<Value>),
    /// The keys and values of a map, in the order of the keys.
    Map(Vec<(Value, Value)>),
    /// An event, a value of a datatype, or other values joined by dots.
    Dotted(Box<Dotted>),
    /// The text of a process, a function, a set that is too large to list, or a part that is nested more than
    /// [`MAX_DEPTH`] levels deep.
    Opaque(String),
}

/// How deeply a [`Value`] nests at most, so that ordinary recursion can go through it.
pub const MAX_DEPTH: usize = 200;

/// A value such as `send.1.true`, `Red` or `1.2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Dotted {
    /// The whole value, as a script would write it.
    pub text: String,
    /// The channel or constructor, or `τ` or `✓`. A value such as `1.2` has none.
    pub head: Option<String>,
    /// What follows the head. A constructor with its own fields is one field.
    pub fields: Vec<Value>,
}
