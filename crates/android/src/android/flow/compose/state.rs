//! State, which decides what a screen shows. Reading one gives a symbol and not its values, so that a composable runs
//! once, and a branch on the symbol puts a guard on what lies behind it.

use itertools::Itertools;

use super::{
    super::{Atom, Machine, ObjectId, Slot, Value, code::FieldId, platform::Call},
    Ui,
    library::Type,
};
use crate::android::dex::{Dispatch, MethodId};

/// The classes of the objects that stand for states.
const STATE: &str = "Landroidx/compose/runtime/State;";
const DRAWER: &str = "Landroidx/compose/material3/DrawerState;";

/// What code has computed from the value of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Lens {
    Whole,
    Flag,
    /// The number that it is, or its ordinal.
    Number,
    Equals(Value),
    /// Whether it is an instance of this class.
    Is(Value),
    /// The element of this array at its ordinal, which is how `when` tells the constants of an enum apart.
    Lookup(Value),
}

/// The condition that something computed from a state is one of some constants, or is none of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Guard {
    pub state: ObjectId,
    pub(super) lens: Lens,
    pub(super) constants: Value,
    pub(super) is_among: bool,
}

impl<'p> Machine<'p> {
    /// The state that a value was computed from, and how.
    pub fn shown_state(&self, value: Value) -> Option<(ObjectId, Lens)> {
        if let [Atom::State(state, lens)] = *self.values.peek(value) { Some((state, lens)) } else { None }
    }

    /// Computes something from the whole value of a state.
    pub(super) fn through(&mut self, value: Value, lens: Lens) -> Option<Value> {
        let (state, _) =
            self.shown_state(value).filter(|(_, own)| matches!(own, Lens::Whole | Lens::Number))?;
        Some(self.symbol_of(state, lens))
    }

    fn symbol_of(&mut self, state: ObjectId, lens: Lens) -> Value {
        self.values.of([Atom::State(state, lens)], true)
    }

    fn states(&self, value: Value, class: &str) -> Vec<ObjectId> {
        self.values.objects(value).into_iter().filter(|&it| self.object(it).class == class).collect()
    }

    pub(super) fn state_call(
        &mut self,
        call: &mut Call<'p, '_>,
        owner: Option<Type>,
        made: Option<Type>,
    ) -> Option<Value> {
        let is_instance_call = call.dispatch != Dispatch::Static && call.name != "<init>";
        if owner == Some(Type::State) && is_instance_call {
            return self.access_state(call);
        }
        if call.arguments.iter().chain([&call.receiver]).any(|&it| self.move_drawer(it)) {
            return Some(Value::UNKNOWN);
        }
        let class = match made.filter(|_| !is_instance_call)? {
            Type::State => STATE,
            Type::DrawerState => DRAWER,
            _ => return None,
        };
        // A flow that is collected as a state is that state.
        if !self.states(call.first(), STATE).is_empty() {
            return Some(call.first());
        }
        // Kotlin's accessors of a private property give a state and make none.
        if self.code.dispatch(&call.member.class, call.member).is_some_and(|it| self.is_accessor(it)) {
            return None;
        }
        let state = self.allocate(class);
        let initial = match class {
            DRAWER => self.number(0),
            _ if self.library().is_composable(call.member) && self.arity(call.first()).is_none() => {
                Value::UNKNOWN
            }
            _ => call.first(),
        };
        self.write(state, Slot::Content, initial);
        for producer in
            self.lambdas(call).filter(|&it| it != initial || call.name.starts_with("derived")).collect_vec()
        {
            self.run_later(producer);
        }
        let state = self.reference(state);
        Some(call.give(state))
    }

    fn is_accessor(&self, method: MethodId) -> bool {
        self.code
            .routine(method)
            .is_some_and(|routine| routine.body.calls().all(|(_, call)| &*call.name == "getClass"))
    }

    fn access_state(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let states = self.states(call.receiver, STATE);
        let composes = self.code.routine(self.method(self.current)).is_some_and(|routine| routine.composes);
        match (call.arguments, call.member.result()) {
            // This is all that is left of `setContent` where R8 has inlined it.
            (&[content], "V") if !composes && self.is_content(content) => self.show_items(content, None),
            (&[.., value], "V" | "Z") => states.iter().for_each(|&it| self.show_ui(Ui::Assign(it, value))),
            ([], result) => {
                let lens = if result.starts_with('L') { Lens::Whole } else { Lens::Number };
                states.iter().for_each(|&state| self.show_ui(Ui::Read(state)));
                let &[state] = &states[..] else { return Some(Value::UNKNOWN) };
                let initial = self.read(state, Slot::Content);
                // `rememberUpdatedState` keeps a handler.
                return Some(if self.arity(initial).is_some() {
                    initial
                } else {
                    self.symbol_of(state, lens)
                });
            }
            _ => return None,
        }
        Some(Value::UNKNOWN)
    }

    /// A handler that uses the state of a drawer is taken to open it, since those that close it are inside it.
    fn move_drawer(&mut self, value: Value) -> bool {
        let drawers = self.states(value, DRAWER);
        if !drawers.is_empty() && !self.code.routine(self.method(self.current)).is_some_and(|it| it.composes)
        {
            let open = self.number(1);
            drawers.iter().for_each(|&drawer| self.show_ui(Ui::Assign(drawer, open)));
        }
        !drawers.is_empty()
    }

    pub(super) fn is_drawer_open(&mut self, drawer: Value) -> Value {
        self.states(drawer, DRAWER).first().map_or(Value::UNKNOWN, |&state| self.symbol_of(state, Lens::Flag))
    }

    /// A field of an object in a state, such as a view model's `uiState.isConfirming`, is a state of its own.
    pub(in crate::android::flow) fn field_of_state(
        &mut self,
        holder: Value,
        field: Option<FieldId>,
        is_flag: bool,
    ) -> Option<Value> {
        self.move_drawer(holder);
        self.shown_state(holder)?;
        let state = self.field_state(field?, STATE);
        let initial = if is_flag { self.number(0) } else { Value::UNKNOWN };
        self.write(state, Slot::Content, initial);
        Some(self.symbol_of(state, if is_flag { Lens::Flag } else { Lens::Whole }))
    }

    /// Notes the write of one constant to a field that is a state. Any other value is likely a copy of the last.
    pub(in crate::android::flow) fn assign_field(&mut self, field: FieldId, value: Value) {
        if let Some(state) = self.known_field_state(field)
            && self.values.peek(value).len() == 1
            && !self.values.is_open(value)
        {
            self.show_ui(Ui::Assign(state, value));
        }
    }

    /// Whether a guard tells one of several cases from the others, and not true from false or a thing from null.
    pub fn is_choice(&self, guard: Guard) -> bool {
        match guard.lens {
            Lens::Flag => false,
            Lens::Whole => self.values.numbers(guard.constants)[..] != [0],
            _ => true,
        }
    }

    /// Whether a guard holds when its state has a value, if that is the same for all that the value may be.
    pub fn admits(&self, guard: Guard, value: Value) -> Option<bool> {
        let ordinal = |atom| match atom {
            Atom::Int(number) => Some(number),
            Atom::Object(constant) => self.exact_number(self.peek(constant, Slot::Id)),
            _ => None,
        };
        let outcome = |&atom: &Atom<'p>| {
            let computed = match (guard.lens, atom) {
                (_, Atom::State(..) | Atom::Prefix(_)) => return None,
                (Lens::Whole | Lens::Flag, _) => atom,
                (Lens::Number, _) => Atom::Int(ordinal(atom)?),
                (Lens::Equals(other), _) => {
                    let &[other] = self.values.peek(other) else { return None };
                    Atom::Int((other == atom).into())
                }
                (Lens::Is(class), Atom::Object(object)) => {
                    let &[Atom::Class(class)] = self.values.peek(class) else { return None };
                    Atom::Int(self.code.is_instance(self.object(object).class, class).into())
                }
                (Lens::Is(_), _) => Atom::Int(0),
                (Lens::Lookup(array), _) => {
                    let slot = Slot::Element(ordinal(atom)?.try_into().ok()?);
                    let element = self.peek(*self.values.objects(array).first()?, slot);
                    Atom::Int(self.exact_number(element).unwrap_or(0))
                }
            };
            Some(self.values.peek(guard.constants).contains(&computed) == guard.is_among)
        };
        self.values.peek(value).iter().map(outcome).all_equal_value().ok()?
    }
}
