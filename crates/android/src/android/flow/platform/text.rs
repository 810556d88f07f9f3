//! Strings and URIs, from which apps build actions, class names and addresses.

use itertools::iproduct;

use super::{
    super::{Atom, Machine, Role, Value},
    Call,
};
use crate::android::{
    dex::{Comparison, Dispatch},
    names::{java_name, simple_name},
};

/// Longer text is no action or class name, and only its start is kept.
const LENGTH_LIMIT: usize = 512;
/// A piece that may be more texts than this counts as unknown.
const PIECE_LIMIT: usize = 8;

impl<'p> Machine<'p> {
    pub(super) fn text_call(&mut self, call: &mut Call<'p, '_>) -> Option<Value> {
        let is_static = call.dispatch == Dispatch::Static;
        Some(match (call.class, call.name) {
            ("StringBuilder" | "StringBuffer", name) => self.builder_call(call, name),
            ("TextUtils" | "Objects" | "Intrinsics", "equals" | "areEqual") => {
                self.equality(call.first(), call.last())
            }
            (_, "equals" | "equalsIgnoreCase" | "contentEquals") if !is_static => {
                let differs_in_case = call.name == "equalsIgnoreCase"
                    && iproduct!(
                        self.values.texts(call.receiver),
                        self.values.texts(call.first()).collect::<Vec<_>>()
                    )
                    .any(|(a, b)| a != b && a.to_lowercase() == b.to_lowercase());
                if differs_in_case { Value::UNKNOWN } else { self.equality(call.receiver, call.first()) }
            }
            ("String", "hashCode") => self.values.map(call.receiver, |values, atom| {
                let Atom::Text(text) = atom else { return None };
                let units = values.text(text).encode_utf16();
                Some(Atom::Int(
                    units.fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into())).into(),
                ))
            }),
            ("String", "concat") => self.concatenate(call.receiver, call.first()),
            ("Intrinsics", "stringPlus") => self.concatenate(call.first(), call.last()),
            ("String" | "Uri" | "CharSequence", "toString" | "intern") => call.receiver,
            ("String", "valueOf") if call.argument("Object").is_some() => self.as_text(call.first()),
            ("Uri", "parse") => self.values.opened(call.first()),
            ("Uri", "withAppendedPath") | ("ContentUris", "withAppendedId") => {
                self.concatenate_text(call.first(), "/", false)
            }
            ("Uri", "fromParts") => self.concatenate_text(call.first(), ":", false),
            ("Uri", "fromFile") => {
                let scheme = self.values.symbol("file://");
                self.values.one(Atom::Prefix(scheme))
            }
            ("String", "trim" | "toLowerCase" | "toUpperCase" | "substring" | "replace") => self.edit(call),
            ("Class", "getName" | "getCanonicalName" | "getSimpleName") => {
                self.values.map(call.receiver, |values, atom| {
                    let Atom::Class(class) = atom else { return None };
                    let name = if call.name == "getSimpleName" {
                        simple_name(class).into()
                    } else {
                        java_name(class)
                    };
                    Some(Atom::Text(values.symbol(name)))
                })
            }
            (_, "getPackageName") if call.class != "ComponentName" => {
                let package = self.values.symbol(self.code.apk.package());
                self.values.of([Atom::Text(package)], true)
            }
            (_, "getString" | "getText")
                if call.member.signature.starts_with("(I)") && call.class != "Cursor" =>
            {
                let resources = &self.code.apk.resources;
                let texts = self.values.map(call.first(), |values, atom| {
                    let Atom::Int(id) = atom else { return None };
                    Some(Atom::Text(values.symbol(resources.text(id.try_into().ok()?)?)))
                });
                // On a device in another language the text differs, so the value is left open.
                self.values.opened(texts)
            }
            _ => return None,
        })
    }

    fn equality(&mut self, a: Value, b: Value) -> Value {
        match self.decide(Comparison::Eq, a, b) {
            Some(equal) => self.values.one(Atom::Int(equal.into())),
            None => Value::UNKNOWN,
        }
    }

    fn builder_call(&mut self, call: &mut Call<'p, '_>, name: &str) -> Value {
        let appended = match (name, call.member.parameters().collect::<Vec<_>>().as_slice()) {
            // Other code may have appended to the builder, so the text is likely and no more.
            ("toString", _) => {
                let text = self.as_text(call.receiver);
                return self.values.opened(text);
            }
            ("<init>", [] | ["I"]) | ("length" | "charAt" | "indexOf", _) => return Value::UNKNOWN,
            ("append", ["I" | "J"]) => self.values.map(call.first(), |values, atom| {
                let Atom::Int(number) = atom else { return None };
                Some(Atom::Text(values.symbol(number.to_string())))
            }),
            ("append", ["C"]) => self.values.map(call.first(), |values, atom| {
                let Atom::Int(unit) = atom else { return None };
                Some(Atom::Text(values.symbol(char::from_u32(unit as u32)?.to_string())))
            }),
            ("<init>" | "append", [_]) => self.as_text(call.first()),
            _ => {
                call.becomes = Some(Value::UNKNOWN);
                return Value::UNKNOWN;
            }
        };
        *call.becomes.insert(self.concatenate(call.receiver, appended))
    }

    fn as_text(&mut self, value: Value) -> Value {
        for object in self.having_role(value, Role::Plain) {
            self.call_back(object, &["toString"], |_| None);
        }
        self.values.map(value, |_, atom| match atom {
            Atom::Builder(_, text, true) => Some(Atom::Text(text)),
            Atom::Builder(_, text, false) => Some(Atom::Prefix(text)),
            Atom::Text(_) | Atom::Prefix(_) => Some(atom),
            _ => None,
        })
    }

    fn concatenate(&mut self, front: Value, back: Value) -> Value {
        let piece = |atom| match atom {
            Atom::Text(text) => Some((self.values.text(text).to_owned(), true)),
            Atom::Prefix(text) => Some((self.values.text(text).to_owned(), false)),
            _ => None,
        };
        let mut pieces: Vec<_> = self.values.atoms(back).into_iter().filter_map(piece).collect();
        if pieces.is_empty() || pieces.len() > PIECE_LIMIT {
            pieces.clear();
            pieces.push((String::new(), false));
        }
        let start = if self.values.is_open(back) { Value::UNKNOWN } else { Value::EMPTY };
        pieces.iter().fold(start, |all, (text, is_whole)| {
            let one = self.concatenate_text(front, text, *is_whole);
            self.values.join(all, one)
        })
    }

    fn concatenate_text(&mut self, front: Value, back: &str, is_whole: bool) -> Value {
        self.values.map(front, |values, atom| {
            let (Atom::Text(start) | Atom::Builder(_, start, true)) = atom else {
                return matches!(atom, Atom::Prefix(_) | Atom::Builder(..)).then_some(atom);
            };
            let fits = values.text(start).len() + back.len() <= LENGTH_LIMIT;
            let text = if fits { values.symbol(format!("{}{back}", values.text(start))) } else { start };
            Some(match atom {
                Atom::Builder(site, ..) => Atom::Builder(site, text, is_whole && fits),
                _ if is_whole && fits => Atom::Text(text),
                _ => Atom::Prefix(text),
            })
        })
    }

    /// An operation on a string whose arguments are each one constant.
    fn edit(&mut self, call: &Call) -> Value {
        let atoms: Vec<_> = call.arguments.iter().flat_map(|&argument| self.values.atoms(argument)).collect();
        let is_exact = call.name.ends_with("Case") || atoms.len() == call.arguments.len();
        let edited = self.values.map(call.receiver, |values, atom| {
            let Atom::Text(text) = atom else { return (atom == Atom::Probe).then_some(atom) };
            let text = values.text(text);
            let edited = match (call.name, &atoms[..]) {
                _ if !is_exact || !text.is_ascii() => return None,
                ("trim", _) => text.trim().to_owned(),
                ("toLowerCase", _) => text.to_lowercase(),
                ("toUpperCase", _) => text.to_uppercase(),
                ("substring", &[Atom::Int(from)]) => text.get(from as usize..)?.to_owned(),
                ("substring", &[Atom::Int(from), Atom::Int(to)]) => {
                    text.get(from as usize..to as usize)?.to_owned()
                }
                ("replace", &[Atom::Text(old), Atom::Text(new)]) => {
                    text.replace(values.text(old), values.text(new))
                }
                _ => return None,
            };
            (edited.len() <= LENGTH_LIMIT).then(|| Atom::Text(values.symbol(edited)))
        });
        self.values.opened(edited)
    }
}
