//! The kinds of error, for programs to tell apart.

/// What kind of error a [`Diagnostic`](super::Diagnostic) is. Messages may be reworded in any release, but a code
/// keeps its name and its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// A file is missing, cannot be read, or is not plain text.
    Unreadable,
    /// A file includes itself, directly or through others.
    IncludeCycle,
    /// The script, its nesting or one of its types passes a fixed limit.
    TooLarge,
    /// The text does not parse, or has a form where it is not allowed.
    Syntax,
    /// A name is not in scope.
    Undefined,
    /// A name is defined twice.
    Duplicate,
    /// An expression stands where only a pattern can, or a pattern is malformed.
    Pattern,
    /// A function, module or constructor is given the wrong number of arguments, or a
    /// value that is no function is called.
    Arity,
    /// A module is used as a value, or depends on an instance of itself.
    Module,
    /// A `Timed` section lacks `tock`, or holds what it cannot.
    Timed,
    /// A type annotation is malformed or misplaced.
    Annotation,
    /// Two types do not agree, or a type cannot be inferred.
    Type,
    /// A type lacks a class, such as `Eq`, that its use needs.
    Constraint,
    /// A constant that is to be replaced is not in the script.
    UnknownOverride,
    /// Evaluating or compiling an expression failed.
    Evaluation,
    /// An integer left the range of 64 bits.
    Overflow,
    /// A command at the prompt cannot be carried out.
    Command,
    /// An assertion is of a kind that cannot be checked.
    Unsupported,
}

impl Code {
    /// Its stable name, such as `undefined`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::IncludeCycle => "include-cycle",
            Self::TooLarge => "too-large",
            Self::Syntax => "syntax",
            Self::Undefined => "undefined",
            Self::Duplicate => "duplicate",
            Self::Pattern => "pattern",
            Self::Arity => "arity",
            Self::Module => "module",
            Self::Timed => "timed",
            Self::Annotation => "annotation",
            Self::Type => "type",
            Self::Constraint => "constraint",
            Self::UnknownOverride => "unknown-override",
            Self::Evaluation => "evaluation",
            Self::Overflow => "overflow",
            Self::Command => "command",
            Self::Unsupported => "unsupported",
        }
    }
}
