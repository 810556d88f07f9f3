//! The values that Compose code passes around: boxed numbers, enum constants, classes, and short lists. A bottom bar is
//! mostly a loop over such a list, which is unrolled so that each label stays with its own route.

use super::{
    super::{Atom, Machine, Role, Slot, Value, platform::Call},
    Callee, Lens,
    library::Type,
};
use crate::android::dex::{Dispatch, Op};

impl<'p> Machine<'p> {
    pub(super) fn number(&mut self, number: i64) -> Value {
        self.values.one(Atom::Int(number))
    }

    pub fn exact_number(&self, value: Value) -> Option<i64> {
        match *self.values.peek(value) {
            [Atom::Int(number)] if !self.values.is_open(value) => Some(number),
            _ => None,
        }
    }

    /// The result of an operation, if it is known better than in an app without Compose.
    pub(in crate::android::flow) fn fold(&mut self, op: &Op<'p>, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            // Default arguments are chosen by a mask.
            (&Op::Binary(arithmetic, number), &[a, b]) => {
                let result = arithmetic.apply(number, self.exact_number(a)?, self.exact_number(b)?)?;
                Some(self.number(result))
            }
            (Op::Length, &[array]) => self.length(array).map(|length| self.number(length)),
            (Op::Element, &[array, index]) => self
                .through(index, Lens::Lookup(array))
                .or_else(|| self.pick(array, self.exact_number(index)?)),
            (&Op::InstanceOf(class), &[value]) => {
                let class = self.values.one(Atom::Class(class));
                self.through(value, Lens::Is(class))
            }
            (Op::Get(field), []) if &*field.class == "Ljava/lang/Boolean;" && &*field.name != "TYPE" => {
                Some(self.number((&*field.name == "TRUE").into()))
            }
            _ => None,
        }
    }

    fn length(&mut self, list: Value) -> Option<i64> {
        let &[Atom::Object(list)] = self.values.peek(list) else { return None };
        let length = self.read(list, Slot::Length);
        self.exact_number(length)
    }

    fn pick(&mut self, list: Value, index: i64) -> Option<Value> {
        self.length(list)?;
        let element = self.read_all(list, Slot::Element(index.try_into().ok()?));
        self.trace.picks |= element != Value::EMPTY;
        (element != Value::EMPTY).then_some(element)
    }

    pub(super) fn value_call(&mut self, call: &mut Call<'p, '_>, callee: Callee) -> Option<Value> {
        let is_static = call.dispatch == Dispatch::Static;
        let signature = &*call.member.signature;
        let only = call.member.parameters().next().filter(|_| call.arguments.len() == 1);
        let is_equality = callee.is_equality || matches!(call.name, "areEqual" | "equals");
        Some(match (call.class, call.name) {
            ("Boolean" | "Integer", "valueOf") if matches!(only, Some("Z" | "I")) => call.first(),
            ("Boolean", "booleanValue") => self.through(call.receiver, Lens::Flag).unwrap_or(call.receiver),
            ("Integer" | "Number", "intValue") => {
                self.through(call.receiver, Lens::Number).unwrap_or(call.receiver)
            }
            ("Enum", "<init>") => {
                self.write_all(call.receiver, Slot::Label, call.first());
                self.write_all(call.receiver, Slot::Id, call.last());
                Value::UNKNOWN
            }
            (_, "ordinal") => {
                self.through(call.receiver, Lens::Number).or_else(|| self.property(call, Slot::Id))?
            }
            (_, "name") => self.property(call, Slot::Label)?,
            _ if is_equality => {
                let (a, b) = match call.arguments {
                    // Kotlin's `equals` for strings has a third argument, on whether case counts.
                    &[a, b, ..] if is_static => (a, b),
                    _ => (call.receiver, call.first()),
                };
                self.through(a, Lens::Equals(b)).or_else(|| self.through(b, Lens::Equals(a)))?
            }
            _ if only == Some("Ljava/lang/Class;")
                && [callee.owner, callee.result].contains(&Some(Type::KClass)) =>
            {
                call.give(call.first())
            }
            // `listOf` and the entries of an enum, under any name.
            _ if only == Some("[Ljava/lang/Enum;") && (is_static || call.name == "<init>")
                || is_static && signature == "([Ljava/lang/Object;)Ljava/util/List;" =>
            {
                call.give(call.first())
            }
            _ => return self.list_call(call),
        })
    }

    /// The name or the ordinal of an enum's constant.
    fn property(&mut self, call: &Call<'p, '_>, slot: Slot) -> Option<Value> {
        let value = Some(self.read_all(call.receiver, slot)).filter(|&it| it != Value::EMPTY)?;
        Some(if self.values.is_open(call.receiver) { self.values.opened(value) } else { value })
    }

    fn list_call(&mut self, call: &mut Call<'p, '_>) -> Option<Value> {
        let atoms = self.values.atoms(call.receiver);
        if atoms.iter().any(|atom| matches!(atom, Atom::Cursor(..))) {
            let list =
                |_: &mut _, atom| if let Atom::Cursor(it, _) = atom { Some(Atom::Object(it)) } else { None };
            let list = self.values.map(call.receiver, list);
            let index = if let [Atom::Cursor(_, index)] = atoms[..] { Some(index) } else { None };
            return Some(match (call.name, index.zip(self.length(list))) {
                ("hasNext", Some((index, length))) => self.number((i64::from(index) < length).into()),
                ("next", Some((index, _))) => {
                    call.becomes =
                        Some(self.values.one(Atom::Cursor(self.values.objects(list)[0], index + 1)));
                    self.pick(list, index.into()).unwrap_or_else(|| self.element(list))
                }
                ("next", None) => self.element(list),
                _ => Value::UNKNOWN,
            });
        }
        let &list = self.having_role(call.receiver, Role::Collection).first()?;
        let unrolls = self.code.routine(self.method(self.current)).is_some_and(|it| it.is_exact);
        match call.name {
            "iterator" if unrolls => {
                self.length(call.receiver).filter(|&it| it <= Slot::ELEMENTS.into())?;
                Some(self.values.one(Atom::Cursor(list, 0)))
            }
            "size" => self.length(call.receiver).map(|length| self.number(length)),
            "get" => self.pick(call.receiver, self.exact_number(call.first())?),
            "add" | "addAll" | "remove" | "clear" => {
                self.write_all(call.receiver, Slot::Length, Value::UNKNOWN);
                None
            }
            _ => None,
        }
    }
}
