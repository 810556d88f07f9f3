//! The words and symbols of CSPm, and which of them let a line run on.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Literal, Span};
use crate::id;
use crate::model::Model;

id! {
    /// An identifier, with any `M::` before it.
    pub(super) Name
}

/// The spelling of every [`Name`].
#[derive(Clone, Debug, Default)]
pub(super) struct Names(IndexSet<Box<str>, FxBuildHasher>);

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| Name::new(self.0.insert_full(text.into()).0))
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.0.get_index_of(text).map(Name::new)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.0[name.index()]
    }
}

/// What stands between `:[` and `]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    Claim(Claim, Option<Model>),
    TauPriority,
    /// With its mode, as an index into [`Tag::MODES`].
    PartialOrder(Option<u8>),
    /// `symmetry reduce`, which is a hint and changes no verdict.
    Symmetry,
}

impl Tag {
    pub const MODES: [&str; 3] = ["precise", "hybrid", "fast"];
}

/// A property of one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    DeadlockFree,
    DivergenceFree,
    Deterministic,
    HasTrace,
}

/// On which sides of a token a line break does not end the declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joins {
    Neither,
    Before,
    After,
    Both,
}

macro_rules! kinds {
    ($($joins:ident { $($variant:ident $text:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Kind {
            Name(Name),
            /// An index into [`Tokens::literals`].
            Literal(u32),
            Refines(Model),
            Tag(Tag),
            /// `print` and the rest of its line.
            Print,
            /// A line break that ends a declaration.
            Newline,
            /// Text that has been reported as wrong.
            Invalid,
            End,
            $($($variant,)*)*
        }

        impl Kind {
            /// The keyword or symbol that is spelled so.
            #[inline]
            pub fn spelled(text: &[u8]) -> Option<Self> {
                match text {
                    $($($text => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            /// The spelling of a keyword or symbol.
            pub fn spelling(self) -> &'static str {
                let bytes: &[u8] = match self {
                    $($(Self::$variant => $text,)*)*
                    _ => b"",
                };
                str::from_utf8(bytes).unwrap_or_default()
            }

            fn joins(self) -> Joins {
                match self {
                    $($(Self::$variant)|* => Joins::$joins,)*
                    Self::Refines(_) => Joins::Both,
                    Self::Literal(_) | Self::Tag(_) => Joins::Before,
                    Self::Name(_) | Self::Print | Self::Newline | Self::Invalid | Self::End => Joins::Neither,
                }
            }
        }
    };
}

kinds! {
    Both {
        ExternalChoice b"[]", InternalChoice b"|~|", Interleave b"|||", Interrupt b"/\\", Arrow b"->",
        Sliding b"[>", CloseException b"|>", Bars b"||", Semicolon b";", Ampersand b"&", Project b"|\\",
        OpenSyncInterrupt b"/+", CloseSyncInterrupt b"+\\", OpenSyncChoice b"[+", CloseSyncChoice b"+]",
        OpenRename b"[[", OpenParallel b"[|", CloseParallel b"|]", OpenSquare b"[", CloseSquare b"]",
        Equal b"==", NotEqual b"!=", LessOrEqual b"<=", GreaterOrEqual b">=",
        Plus b"+", Star b"*", Slash b"/", Percent b"%", Caret b"^",
        Bar b"|", Comma b",", Dots b"..", Dot b".", Question b"?", Bang b"!", Dollar b"$",
        From b"<-", Link b"<->", Colon b":", HasType b"::", YieldsStar b"=>*", Yields b"=>",
        Satisfies b"|=", Both b"@@", Define b"=", Backslash b"\\", At b"@", Wildcard b"_",
        And b"and", Or b"or", Not b"not", If b"if", Then b"then", Else b"else", Let b"let", Within b"within",
    }
    Before {
        CloseRound b")", CloseBrace b"}", CloseClosure b"|}", CloseMap b"|)", CloseRename b"]]", Greater b">",
        True b"true", False b"false",
    }
    After {
        OpenRound b"(", OpenBrace b"{", OpenClosure b"{|", OpenMap b"(|", Less b"<", Minus b"-", Hash b"#",
        Channel b"channel", Datatype b"datatype", Subtype b"subtype", Nametype b"nametype", Assert b"assert",
        External b"external", Transparent b"transparent", Module b"module", Instance b"instance",
        Timed b"Timed",
    }
    Neither {
        Exports b"exports", EndModule b"endmodule",
    }
}

impl Kind {
    /// Whether a line that starts with this continues the one before.
    pub fn joins_before(self) -> bool {
        matches!(self.joins(), Joins::Before | Joins::Both)
    }

    /// Whether a line that ends with this runs on into the next.
    pub fn joins_after(self) -> bool {
        matches!(self.joins(), Joins::After | Joins::Both)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// The tokens of a text and of all that it includes.
#[derive(Default)]
pub(super) struct Tokens {
    pub list: Vec<Token>,
    pub literals: Vec<Literal>,
}
