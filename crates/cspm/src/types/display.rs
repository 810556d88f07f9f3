//! Types as an annotation would give them.

use super::class::Classes;
use super::table::{Table, Type, TypeId};
use crate::syntax::{Program, descend};

/// A type is cut short after about this many bytes.
const LONGEST: usize = 600;

/// The context of a type, which decides its brackets, from the lowest precedence to the highest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Free,
    /// Before an arrow, or beside a dot.
    Operand,
}

/// Writes types, giving each variable the same letter in all of them.
pub(super) struct Display<'a> {
    table: &'a mut Table,
    program: &'a Program,
    variables: Vec<(TypeId, String, Classes)>,
    /// Names that annotations use, which other variables must not get.
    taken: Vec<&'a str>,
    text: String,
}

impl<'a> Display<'a> {
    /// A printer for these types and their parts.
    pub fn new(table: &'a mut Table, program: &'a Program, types: &[TypeId]) -> Self {
        let mut taken = Vec::new();
        for &each in types {
            _ = table.each_variable(each, &mut |_, _, variable| {
                if let Type::Rigid(_, name) = variable {
                    taken.push(&*program[name].name);
                }
                Ok(())
            });
        }
        Self { table, program, variables: Vec::new(), taken, text: String::new() }
    }

    pub fn show(&mut self, id: TypeId) -> String {
        self.write(id, Place::Free);
        std::mem::take(&mut self.text)
    }

    /// As [`Self::show`], after the classes of the variables.
    pub fn scheme(&mut self, id: TypeId) -> String {
        let body = self.show(id);
        let constraints: Vec<_> = (self.variables.iter())
            .flat_map(|(_, name, classes)| {
                classes.essential().map(move |class| format!("{} {name}", class.name()))
            })
            .collect();
        match constraints.as_slice() {
            [] => body,
            [only] => format!("{only} => {body}"),
            _ => format!("({}) => {body}", constraints.join(", ")),
        }
    }

    fn write(&mut self, id: TypeId, place: Place) {
        if self.text.len() > LONGEST || self.table.spend(1).is_err() {
            if !self.text.ends_with("...") {
                self.text += "...";
            }
            return;
        }
        let (id, form) = self.table.resolve(id);
        let (free, operand) = (Place::Free, Place::Operand);
        match form {
            Type::Function(..) | Type::Needs(..) | Type::Extendable(..) if place == operand => {
                self.around("(", &[id], ")")
            }
            Type::Variable(classes, _) => self.variable(id, classes),
            Type::Rigid(_, symbol) | Type::Data(symbol) => self.text += &self.program[symbol].name,
            Type::Unknown | Type::Link(_) | Type::NoFields => self.text += "_",
            Type::Int => self.text += "Int",
            Type::Bool => self.text += "Bool",
            Type::Char => self.text += "Char",
            Type::Event => self.text += "Event",
            Type::Proc => self.text += "Proc",
            Type::Set(item) => self.around("{", &[item], "}"),
            Type::Sequence(item) => self.around("<", &[item], ">"),
            Type::Tuple(items) => self.around("(", &self.table.items(items), ")"),
            Type::Function(parameters, result) => {
                self.around("(", &self.table.items(parameters), ") -> ");
                self.write(result, free);
            }
            Type::Map(key, value) => {
                self.text += "(| ";
                self.infix(key, " => ", value, free);
                self.text += " |)";
            }
            Type::Dot(left, right) => self.infix(left, ".", right, operand),
            Type::Needs(field, rest) => self.infix(field, " => ", rest, free),
            Type::Extendable(fields, whole) => self.infix(fields, " =>* ", whole, free),
        }
    }

    fn infix(&mut self, left: TypeId, operator: &str, right: TypeId, place: Place) {
        descend(|| self.write(left, Place::Operand));
        if self.text.len() <= LONGEST {
            self.text += operator;
        }
        self.write(right, place);
    }

    fn around(&mut self, open: &str, items: &[TypeId], close: &str) {
        self.text += open;
        for (index, &item) in items.iter().enumerate() {
            if index > 0 && !self.text.ends_with("...") {
                self.text += ", ";
            }
            descend(|| self.write(item, Place::Free));
        }
        self.text += close;
    }

    fn variable(&mut self, id: TypeId, classes: Classes) {
        if let Some((_, name, _)) = self.variables.iter().find(|(known, ..)| *known == id) {
            self.text += name;
            return;
        }
        let letters = ('a'..='z').map(String::from).chain((1..).map(|number| format!("a{number}")));
        let name = letters
            .filter(|name| !self.taken.contains(&name.as_str()))
            .nth(self.variables.len())
            .unwrap_or_default();
        self.text += &name;
        self.variables.push((id, name, classes));
    }
}
