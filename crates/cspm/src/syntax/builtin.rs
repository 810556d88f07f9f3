//! The names that CSPm defines itself.

/// What brings a built-in name into scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Import {
    Always,
    Transparent,
    External,
    TransparentOrExternal,
    Timed,
}

macro_rules! builtins {
    ($($import:ident { $($variant:ident $name:literal,)* })*) => {
        /// A built-in value or function. `True` and `False` are resolved to literals.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Builtin {
            $($(#[doc = concat!("`", $name, "`.")] $variant,)*)*
        }

        impl Builtin {
            /// Every built-in.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            /// The name in a script.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// The built-in of this name, if there is one.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    // FDR2's other names for it.
                    "normalise" | "normalize" => Some(Self::Normal),
                    _ => None,
                }
            }

            /// Whether it is in scope with no declaration.
            pub(crate) fn is_always_in_scope(self) -> bool {
                self.import() == Import::Always
            }

            pub(super) fn import(self) -> Import {
                match self {
                    $($(Self::$variant)|* => Import::$import,)*
                }
            }
        }
    };
}

builtins! {
    Always {
        Bool "Bool", Int "Int", Char "Char", Events "Events", Proc "Proc",
        Union "union", Inter "inter", Diff "diff", UnionAll "Union", InterAll "Inter",
        Member "member", Card "card", Empty "empty", ToSet "set", ToSeq "seq",
        Subsets "Set", Sequences "Seq",
        Length "length", Null "null", Head "head", Tail "tail", Concat "concat", Elem "elem",
        EmptyMap "emptyMap", MapFromList "mapFromList", MapToList "mapToList", MapLookup "mapLookup",
        MapMember "mapMember", MapUpdate "mapUpdate", MapUpdateMultiple "mapUpdateMultiple",
        MapDelete "mapDelete", Maps "Map",
        Productions "productions", Extensions "extensions", Show "show", Error "error",
        Stop "STOP", Skip "SKIP", Div "DIV", Run "RUN", Chaos "CHAOS",
        Buffer "BUFFER", WeakBuffer "WEAK_BUFFER", SignalBuffer "SIGNAL_BUFFER",
    }
    Timed {
        Wait "WAIT", TimedPriority "timed_priority",
    }
    Transparent {
        Sbisim "sbisim", Dbisim "dbisim", Wbisim "wbisim", TauLoopFactor "tau_loop_factor",
        Diamond "diamond", Normal "normal", Explicate "explicate", LazyEnumerate "lazyenumerate",
        LazyNorm "lazynorm", ModelCompress "model_compress",
    }
    TransparentOrExternal {
        Chase "chase", ChaseNoCache "chase_nocache",
    }
    External {
        Prioritise "prioritise", PrioritiseNoCache "prioritise_nocache", PrioritisePo "prioritisepo",
        Deter "deter", Loop "loop", TraceWatchdog "trace_watchdog", FailureWatchdog "failure_watchdog",
        Transpose "transpose", RelationalImage "relational_image",
        RelationalInverseImage "relational_inverse_image", Mtransclose "mtransclose",
    }
}
