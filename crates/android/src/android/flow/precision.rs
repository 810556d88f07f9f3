//! How finely calls are told apart. A component is analysed at the finest precision whose work stays within a
//! budget, which is counted in steps and not in seconds, so that runs repeat.

use super::{Arguments, Atom, Code, Machine, Role, Start, Value};
use crate::android::{dex::MethodId, names::descriptor};

/// The first budget has this many steps for every so many instructions in a component's share of the code.
const STEPS: usize = 1_000_000;
const INSTRUCTIONS: usize = 20_000;
const SCALE_LIMIT: usize = 8;
/// Recursion is followed this deep.
const RECURSION_LIMIT: usize = 2;
/// R8 merges unrelated lambdas into one method, so calls of one are followed this deep.
const NESTING_LIMIT: usize = 12;
/// A composable or a lambda may have this many times the contexts of other methods, since each is a widget.
const EXACT_SHARE: usize = 64;
/// The same for a constructor in an app with Compose, since routes and labels are kept in small objects.
const CONSTRUCTOR_SHARE: usize = 4;
/// An argument that may be more things than this tells no calls apart.
const WIDTH_LIMIT: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Precision {
    /// For each [`Weight`], the contexts that a method may have before such an argument makes no new one.
    contexts: [usize; 3],
    /// A value stops growing at this many atoms, which ends every loop.
    pub(super) atoms: usize,
    /// A call on an unknown receiver is followed if it has at most this many implementations.
    pub(super) implementations: usize,
    /// The steps after which no method is run a second time.
    budget: usize,
    /// The further steps in which to finish with what is known, where no coarser precision is left.
    extra_steps: usize,
}

impl Precision {
    /// From the finest to the coarsest. An app with much code for each component has larger budgets.
    pub fn levels(code: &Code) -> [Self; 3] {
        let manifest = &code.apk.manifest;
        let own = manifest.components.iter().filter(|own| code.class(&descriptor(&own.class)).is_some());
        // An obfuscated build gets no larger budget: most of its code is renamed libraries, and more steps there
        // would find nothing.
        let share = if code.apk.looks_obfuscated() { 0 } else { code.size() / own.count().max(1) };
        let unit = STEPS * (1 + share / INSTRUCTIONS).min(SCALE_LIMIT);
        // One activity holds all the screens of an app with Compose, and each widget needs contexts of its own.
        // Where its libraries are followed too, that leaves few for other methods.
        let (contexts, atoms, budget) = match code.compose {
            Some(_) if code.apk.looks_obfuscated() => ([2, 16, 128], 32, STEPS * SCALE_LIMIT / 2),
            Some(_) => ([16, 64, 512], 256, STEPS * SCALE_LIMIT),
            None => ([8, 64, 512], 256, unit),
        };
        [
            Self { contexts, atoms, implementations: 256, budget, extra_steps: 0 },
            Self { contexts: [1, 8, 128], atoms: 32, implementations: 16, budget: 2 * unit, extra_steps: 0 },
            Self {
                contexts: [0, 0, 32],
                atoms: 8,
                implementations: 4,
                budget: 3 * unit,
                extra_steps: 3 * unit,
            },
        ]
    }
}

/// How likely an argument is to decide what a call sets off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// Plain objects, or one of a few things.
    Data,
    /// A constant, or an object with callbacks.
    Choice,
    /// A widget, an input, a class, an intent or a screen.
    Subject,
}

#[derive(Default)]
pub(super) struct Load {
    pub contexts: usize,
    pub depth: usize,
}

impl Machine<'_> {
    /// The context for a call. An argument that does not tell it from others is left empty: the context then runs
    /// on all that its callers give for it.
    pub(super) fn context_key(&mut self, method: MethodId, arguments: &Arguments) -> Start {
        let load = self.loads.entry(method).or_default();
        let (contexts, depth) = (load.contexts, load.depth);
        let is_exact = self.code.routine(method).is_some_and(|routine| routine.is_exact);
        let is_lambda =
            is_exact && self.library().invoke(&self.code.program().member(method).class).is_some();
        let may_add = depth < if is_lambda { NESTING_LIMIT } else { RECURSION_LIMIT } && !self.is_spent();
        let contexts = match self.code.compose {
            Some(_) if is_exact => contexts / EXACT_SHARE,
            Some(_) if self.code.name(method) == "<init>" => contexts / CONSTRUCTOR_SHARE,
            _ => contexts,
        };
        let weights: smallvec::SmallVec<[_; 4]> = arguments.iter().map(|&value| self.weight(value)).collect();
        let key = |least: Option<Weight>| {
            let kept = |(&value, &weight): (&Value, &Option<Weight>)| {
                if least.is_some() && weight >= least { value } else { Value::EMPTY }
            };
            Start::Call(method, arguments.iter().zip(&weights).map(kept).collect())
        };
        let limits = [Weight::Data, Weight::Choice, Weight::Subject].into_iter().zip(self.precision.contexts);
        let mut keys = limits.map(|(least, limit)| (key(Some(least)), limit));
        let found = keys.find(|(key, limit)| may_add && contexts < *limit || self.runs.contains_key(key));
        found.map_or_else(|| key(None), |(key, _)| key)
    }

    fn weight(&self, value: Value) -> Option<Weight> {
        Some(match *self.values.peek(value) {
            [] | [Atom::Text(_) | Atom::Prefix(_) | Atom::Int(..0x0100_0000)] => Weight::Choice,
            [Atom::Object(object)] => match self.object(object).role {
                Role::Plain if !self.object(object).has_callbacks => Weight::Data,
                Role::Collection => Weight::Data,
                Role::Plain | Role::Handler => Weight::Choice,
                _ => Weight::Subject,
            },
            [Atom::Builder(..)] => Weight::Data,
            [_] => Weight::Subject,
            ref atoms if atoms.len() <= WIDTH_LIMIT => Weight::Data,
            _ => return None,
        })
    }

    /// Whether the budget is used up.
    pub fn is_spent(&self) -> bool {
        self.steps + self.values.steps > self.precision.budget
    }

    /// Whether the extra_steps is used up too, so that nothing more is followed.
    pub fn is_exhausted(&self) -> bool {
        self.steps + self.values.steps > self.precision.budget + self.precision.extra_steps
    }
}
