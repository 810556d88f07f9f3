//! The abstract heap. An object stands for all that one instruction makes in one calling context, and a cell
//! holds all that is ever written to it.

use super::{
    Atom, Context, Effect, Machine, Value,
    code::{FieldId, Role},
};
use crate::android::dex::{Flags, Member};

/// A field that holds nothing yet is filled by running its writers, if it has at most this many.
const WRITER_LIMIT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectId(usize);

impl ObjectId {
    /// Holds the static fields, and every value of each instance field.
    const ANY: Self = Self(usize::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin<'p> {
    Made(Context, usize),
    /// The instance that Android made, or one that came from out of sight.
    Given(&'p str),
    /// Stands for a field that Compose reads as a state.
    Field(FieldId),
}

#[derive(Clone, Copy)]
pub(crate) struct Object<'p> {
    pub class: &'p str,
    pub role: Role,
    pub has_callbacks: bool,
}

/// A field, or a property of one of Android's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    Field(FieldId),
    /// The elements of a collection, or what a wrapper wraps.
    Content,
    /// One of the first elements of an array.
    Element(u8),
    /// The length of an array, or of the list that was made from it.
    Length,
    /// Set on a composable lambda.
    Composable,
    /// The array, or the id of the array, whose texts a dialog lists.
    Rows,
    /// Set on a dialog whose rows are checked, and do not close it.
    Choice,
    /// The label of a dialog's button, by the button's number.
    Button(u8),
    /// The view holders that an adapter makes.
    Holder,
    Component,
    Package,
    Action,
    Category,
    Data,
    Type,
    Id,
    /// A title or a text: a string or a resource id.
    Label,
    /// The notification that a pending intent is part of.
    Notification,
    /// Set on a view that fills its window.
    Root,
}

impl Slot {
    /// The order of this many elements of an array is kept.
    pub(super) const ELEMENTS: u8 = 32;
}

#[derive(Default)]
pub(super) struct Cell {
    value: Option<Value>,
    readers: Vec<Context>,
}

impl<'p> Machine<'p> {
    fn intern_object(&mut self, origin: Origin<'p>, class: &'p str) -> ObjectId {
        let entry = self.objects.entry(origin);
        let object = ObjectId(entry.index());
        let code = self.code;
        entry.or_insert_with(|| Object {
            class,
            role: code.role(class),
            has_callbacks: !code.callbacks(class).is_empty(),
        });
        object
    }

    /// The object that the current instruction makes.
    pub(super) fn allocate(&mut self, class: &'p str) -> ObjectId {
        self.intern_object(Origin::Made(self.current, self.at), class)
    }

    /// The one object that stands for the instances of `class` that Android makes.
    pub fn instance(&mut self, class: &'p str) -> ObjectId {
        self.intern_object(Origin::Given(class), class)
    }

    pub(super) fn field_state(&mut self, field: FieldId, class: &'p str) -> ObjectId {
        self.intern_object(Origin::Field(field), class)
    }

    pub(super) fn known_field_state(&self, field: FieldId) -> Option<ObjectId> {
        self.objects.get_index_of(&Origin::Field(field)).map(ObjectId)
    }

    pub(super) fn is_given(&self, object: ObjectId) -> bool {
        matches!(self.objects.get_index(object.0), Some((Origin::Given(_), _)))
    }

    pub fn object(&self, object: ObjectId) -> Object<'p> {
        self.objects[object.0]
    }

    pub fn reference(&mut self, object: ObjectId) -> Value {
        self.values.one(Atom::Object(object))
    }

    pub(super) fn having_role(&self, value: Value, role: Role) -> Vec<ObjectId> {
        self.values.objects(value).into_iter().filter(|&object| self.object(object).role == role).collect()
    }

    /// What a cell holds so far.
    pub fn peek(&self, object: ObjectId, slot: Slot) -> Value {
        self.cells.get(&(object, slot)).and_then(|cell| cell.value).unwrap_or(Value::EMPTY)
    }

    /// Reads a cell. The current context runs again if the cell grows.
    pub(super) fn read(&mut self, object: ObjectId, slot: Slot) -> Value {
        self.steps += 1;
        let cell = self.cells.entry((object, slot)).or_default();
        if cell.readers.last() != Some(&self.current) {
            cell.readers.push(self.current);
        }
        cell.value.unwrap_or(Value::EMPTY)
    }

    /// Reads a slot of every object that `holder` may be.
    pub(super) fn read_all(&mut self, holder: Value, slot: Slot) -> Value {
        self.values.objects(holder).into_iter().fold(Value::EMPTY, |all, object| {
            let value = self.read(object, slot);
            self.values.join(all, value)
        })
    }

    pub(super) fn write(&mut self, object: ObjectId, slot: Slot, value: Value) {
        self.steps += 1;
        let cell = self.cells.entry((object, slot)).or_default();
        let joined = Some(self.values.join(cell.value.unwrap_or(Value::EMPTY), value));
        if std::mem::replace(&mut cell.value, joined) != joined {
            self.stale.extend(cell.readers.drain(..));
        }
    }

    /// Notes the place of an element in an array, which gives the order of a list's rows.
    pub(super) fn write_element(&mut self, array: Value, index: i64, element: Value) {
        if let Ok(index @ ..Slot::ELEMENTS) = u8::try_from(index)
            && (self.code.compose.is_some() || self.values.texts(element).next().is_some())
        {
            self.write_all(array, Slot::Element(index), element);
        }
    }

    pub(super) fn write_all(&mut self, holder: Value, slot: Slot, value: Value) {
        for object in self.values.objects(holder) {
            self.write(object, slot, value);
        }
    }

    /// Writes a property of an intent, and notes the write: an event that sets a shared intent's target sends
    /// it there, whatever other events set.
    pub(super) fn set_property(&mut self, intent: Value, slot: Slot, value: Value) {
        for object in self.values.objects(intent) {
            self.write(object, slot, value);
            self.emit(Effect::Set(object, slot, value));
        }
    }

    pub(super) fn get_field(&mut self, access: &'p Member, holder: Option<Value>) -> Value {
        let known = self.code.field(access);
        if let Some(holder) = holder.filter(|_| self.code.compose.is_some())
            && let Some(state) =
                self.field_of_state(holder, known.map(|(id, _)| id), &*access.signature == "Z")
        {
            return state;
        }
        let Some((id, field)) = known else {
            return self.foreign_field(access, holder);
        };
        if holder.is_none() {
            self.initialise(&field.member.class);
        }
        let slot = Slot::Field(id);
        let made = holder.filter(|&holder| {
            let objects = self.values.objects(holder);
            !objects.is_empty() && objects.iter().all(|&object| !self.is_given(object))
        });
        let mut value = match made {
            Some(holder) => self.read_all(holder, slot),
            None => self.read_anywhere(id, access),
        };
        if let Some(constant) = self.code.program().initial(field) {
            let constant = self.constant(&constant);
            value = self.values.join(value, constant);
        }
        if self.values.atoms(value).is_empty()
            && let Some(view) = self.code.bound_view(&field.member)
        {
            return self.values.one(Atom::View(view));
        }
        // Only a final field is sure to have been written, and by code that was seen.
        let is_sure = holder.is_none_or(|holder| made.is_some() && !self.values.is_open(holder));
        // R8 takes `final` from the fields of a lambda when it inlines the constructor.
        let is_final = field.flags.has(Flags::FINAL) || made.is_some() && field.flags.has(Flags::SYNTHETIC);
        if is_final && is_sure && value != Value::EMPTY {
            return value;
        }
        self.values.opened(value)
    }

    /// Every value of a field. If this component has not written it, another may have.
    fn read_anywhere(&mut self, field: FieldId, access: &Member) -> Value {
        let writers = self.code.writers(field);
        let is_reference = access.signature.len() > 1;
        if is_reference && writers.len() <= WRITER_LIMIT && self.borrowed.insert(field) {
            self.wanted.push(field);
        }
        self.read(ObjectId::ANY, Slot::Field(field))
    }

    /// Runs, for their writes alone, the writers of the fields that were read and are still empty.
    pub(super) fn fill_wanted(&mut self) {
        for field in std::mem::take(&mut self.wanted) {
            if self.peek(ObjectId::ANY, Slot::Field(field)) == Value::EMPTY {
                for &writer in self.code.writers(field) {
                    if self.code.routine(writer).is_some_and(|routine| routine.is_exact) {
                        // A lambda or a composable means nothing without its caller's arguments.
                        continue;
                    }
                    let this = self.instance(&self.code.program().member(writer).class);
                    let arguments = self.arguments(writer, this, |_| None);
                    self.context(super::Start::Call(writer, arguments));
                }
            }
        }
    }

    pub(super) fn put_field(&mut self, access: &'p Member, holder: Option<Value>, value: Value) {
        if self.code.compose.is_some() && holder.is_some() {
            self.store_content(access, value);
        }
        let Some((id, field)) = self.code.field(access) else {
            return self.set_foreign_field(access, holder, value);
        };
        if self.code.compose.is_some() {
            self.assign_field(id, value);
        }
        if access.signature.len() > 1
            && !field.flags.has(Flags::FINAL)
            && value == self.values.one(Atom::Int(0))
        {
            return;
        }
        match holder {
            Some(holder) => self.write_all(holder, Slot::Field(id), value),
            None => self.initialise(&field.member.class),
        }
        self.write(ObjectId::ANY, Slot::Field(id), value);
    }
}
