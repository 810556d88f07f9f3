//! The code of an app: the classes of all its DEX files as one hierarchy.

mod body;
pub(crate) mod container;
mod file;
mod lower;

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::{
    body::{Arithmetic, Body, Comparison, Dispatch, Instruction, Number, Op, Register},
    file::{Dex, Initial, Member},
};
use super::Mapping;

/// A walk up the hierarchy stops here, which ends the cycles that a damaged file can hold.
const DEPTH_LIMIT: usize = 64;

/// Access flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags(u32);

impl Flags {
    pub const PUBLIC: Self = Self(0x1);
    pub const PRIVATE: Self = Self(0x2);
    pub const PROTECTED: Self = Self(0x4);
    pub const STATIC: Self = Self(0x8);
    pub const FINAL: Self = Self(0x10);
    pub const VOLATILE: Self = Self(0x40);
    pub const INTERFACE: Self = Self(0x200);
    pub const ABSTRACT: Self = Self(0x400);
    pub const SYNTHETIC: Self = Self(0x1000);
    const SYNCHRONIZED: Self = Self(0x20);
    const NATIVE: Self = Self(0x100);

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// The flags that decide what a call does, as opposed to who may make it.
    pub fn behaviour(self) -> u32 {
        self.0 & (Self::STATIC.0 | Self::SYNCHRONIZED.0 | Self::NATIVE.0 | Self::ABSTRACT.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MethodId(u32);

pub(crate) struct Class {
    /// A descriptor, such as `Lcom/example/Main;`.
    pub name: Arc<str>,
    pub flags: Flags,
    /// The superclass, then the interfaces.
    pub supertypes: Vec<Arc<str>>,
    dex: usize,
    definition: usize,
    /// Sorted by name and prototype.
    methods: Range<u32>,
    /// Sorted by name, and read on first use.
    fields: OnceLock<Vec<Field>>,
}

pub(crate) struct Field {
    pub member: Member,
    pub flags: Flags,
    pub initial: Initial,
    dex: usize,
}

#[derive(Clone, Copy)]
struct Definition {
    dex: u32,
    member: u32,
    flags: Flags,
    code: u32,
}

pub(crate) struct Program {
    dexes: Vec<Dex>,
    classes: Vec<Class>,
    by_name: FxHashMap<Arc<str>, usize>,
    methods: Vec<Definition>,
}

impl Member {
    /// The types of a method's parameters.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.signature.get(1..).unwrap_or("");
        std::iter::from_fn(move || {
            let element = rest.find(|letter| letter != '[')?;
            let end = match rest.as_bytes()[element] {
                b')' => return None,
                b'L' => rest.find(';')?,
                _ => element,
            };
            let (parameter, tail) = rest.split_at_checked(end + 1)?;
            rest = tail;
            Some(parameter)
        })
    }

    /// The type that a method returns.
    pub fn result(&self) -> &str {
        self.signature.rsplit(')').next().unwrap_or("V")
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}->{}{}", self.class, self.name, self.signature)
    }
}

impl Class {
    pub fn methods(&self) -> impl Iterator<Item = MethodId> + use<> {
        self.methods.clone().map(MethodId)
    }
}

fn definitions(dex: &Dex, index: usize, class: usize) -> Vec<Definition> {
    let data = dex.file.class_data(&dex.file.class_defs[class]);
    let declared = data.direct_methods.iter().chain(&data.virtual_methods);
    let mut methods: Vec<_> = declared
        .filter(|method| (method.method_idx as usize) < dex.methods.len())
        .map(|method| Definition {
            dex: index as u32,
            member: method.method_idx,
            flags: Flags(method.access_flags),
            code: method.code_off,
        })
        .collect();
    methods.sort_by_key(|method| {
        let member = &dex.methods[method.member as usize];
        (&member.name, &member.signature)
    });
    methods
}

impl Program {
    /// Where two files define a class the first wins, as on Android.
    pub fn new(mut dexes: Vec<Dex>, mapping: Option<&Mapping>) -> Self {
        if let Some(mapping) = mapping {
            let supertypes = dexes.iter().flat_map(Dex::supertypes).collect();
            dexes.par_iter_mut().for_each(|dex| dex.rename(mapping, &supertypes));
        }
        let (mut classes, mut by_name, mut methods) = (Vec::new(), FxHashMap::default(), Vec::new());
        for (index, dex) in dexes.iter().enumerate() {
            for (definition, (name, supertypes)) in dex.supertypes().enumerate() {
                if *by_name.entry(name.clone()).or_insert(classes.len()) != classes.len() {
                    continue;
                }
                let first = methods.len() as u32;
                methods.extend(definitions(dex, index, definition));
                classes.push(Class {
                    name,
                    flags: Flags(dex.file.class_defs[definition].access_flags),
                    supertypes,
                    dex: index,
                    definition,
                    methods: first..methods.len() as u32,
                    fields: OnceLock::new(),
                });
            }
        }
        Self { dexes, classes, by_name, methods }
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter()
    }

    /// Every method that the code names, whether or not the app defines it.
    pub fn references(&self) -> impl Iterator<Item = &Member> {
        self.dexes.iter().flat_map(|dex| dex.methods.iter())
    }

    /// Every field that the code names.
    pub fn field_references(&self) -> impl Iterator<Item = &Member> {
        self.dexes.iter().flat_map(|dex| dex.fields.iter())
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.by_name.get(name).map(|&index| &self.classes[index])
    }

    pub fn member(&self, method: MethodId) -> &Member {
        self.member_of(&self.methods[method.0 as usize])
    }

    /// A method's descriptor as the DEX file has it, whatever a mapping renamed.
    pub fn stored_descriptor(&self, method: MethodId) -> String {
        let definition = self.methods[method.0 as usize];
        let file = &self.dexes[definition.dex as usize].file;
        let stored = file.method(definition.member);
        let (class, name) = (file.type_name(stored.class_idx), file.string(stored.name_idx));
        format!("{class}->{name}{}", file.proto_desc(stored.proto_idx))
    }

    fn member_of(&self, method: &Definition) -> &Member {
        &self.dexes[method.dex as usize].methods[method.member as usize]
    }

    pub fn flags(&self, method: MethodId) -> Flags {
        self.methods[method.0 as usize].flags
    }

    pub fn has_code(&self, method: MethodId) -> bool {
        self.methods[method.0 as usize].code != 0
    }

    /// A method's instructions, unless it has none or they make no sense.
    pub fn body(&self, method: MethodId) -> Option<Body<'_>> {
        let definition = self.methods[method.0 as usize];
        let dex = &self.dexes[definition.dex as usize];
        let is_static = definition.flags.has(Flags::STATIC);
        lower::lower(self, dex, self.member(method), is_static, definition.code)
    }

    /// A class and its superclasses, up to and including the first that the app does not define.
    pub fn lineage<'p>(&'p self, class: &'p str) -> impl Iterator<Item = &'p str> {
        let parent = |class: &&'p str| self.class(class)?.supertypes.first().map(|parent| &**parent);
        std::iter::successors(Some(class), parent).take(DEPTH_LIMIT)
    }

    /// A class, its superclasses, and then every interface that they are known to implement.
    pub fn ancestors<'p>(&'p self, class: &'p str) -> Vec<&'p str> {
        let mut ancestors: Vec<_> = self.lineage(class).collect();
        let mut next = 0;
        while let Some(&ancestor) = ancestors.get(next) {
            for parent in self.class(ancestor).into_iter().flat_map(|class| &class.supertypes) {
                if !ancestors.contains(&&**parent) {
                    ancestors.push(parent);
                }
            }
            next += 1;
        }
        ancestors
    }

    /// The method that `class` itself declares.
    pub fn declared(&self, class: &str, name: &str, prototype: &str) -> Option<MethodId> {
        let range = &self.class(class)?.methods;
        let methods = &self.methods[range.start as usize..range.end as usize];
        let found = methods.binary_search_by_key(&(name, prototype), |method| {
            let member = self.member_of(method);
            (&member.name, &member.signature)
        });
        Some(MethodId(range.start + found.ok()? as u32))
    }

    /// The declarations of a method in its class and that class's ancestors, the nearest first.
    pub fn declarations<'p>(&'p self, call: &'p Member) -> impl Iterator<Item = MethodId> {
        let ancestors = self.ancestors(&call.class).into_iter();
        ancestors.filter_map(|class| self.declared(class, &call.name, &call.signature))
    }

    /// The code that a call on an instance of `class` runs, if the app defines it.
    pub fn dispatch(&self, class: &str, name: &str, prototype: &str) -> Option<MethodId> {
        let find = |class| self.declared(class, name, prototype).filter(|&method| self.has_code(method));
        self.lineage(class).find_map(find).or_else(|| self.ancestors(class).into_iter().find_map(find))
    }

    /// The code that a call runs if no subclass overrides it.
    pub fn resolve(&self, call: &Member) -> Option<MethodId> {
        self.dispatch(&call.class, &call.name, &call.signature)
    }

    /// The field that an instruction means, if the app declares it.
    pub fn field(&self, access: &Member) -> Option<&Field> {
        let find = |class: &str| {
            let fields = self.fields(self.class(class)?);
            let first = fields.partition_point(|field| field.member.name < access.name);
            let mut named = fields[first..].iter().take_while(|field| field.member.name == access.name);
            named.find(|field| field.member.signature == access.signature)
        };
        find(&access.class).or_else(|| self.ancestors(&access.class).into_iter().find_map(find))
    }

    pub fn fields<'p>(&self, class: &'p Class) -> &'p [Field] {
        class.fields.get_or_init(|| {
            let dex = &self.dexes[class.dex];
            let definition = &dex.file.class_defs[class.definition];
            let data = dex.file.class_data(definition);
            let initial = dex.initial_values(definition.static_values_off).unwrap_or_default();
            let initial = initial.into_iter().chain(std::iter::repeat(Initial::Bits(0)));
            let mut fields: Vec<_> = (data.static_fields.iter().chain(&data.instance_fields).zip(initial))
                .filter_map(|(field, initial)| {
                    let member = dex.fields.get(field.field_idx as usize)?.clone();
                    Some(Field { member, flags: Flags(field.access_flags), initial, dex: class.dex })
                })
                .collect();
            fields.sort_by(|a, b| a.member.name.cmp(&b.member.name));
            fields
        })
    }

    /// The constant that a static field starts with, unless that is zero or null.
    pub fn initial(&self, field: &Field) -> Option<Op<'_>> {
        let dex = &self.dexes[field.dex];
        match field.initial {
            Initial::Bits(0) => None,
            Initial::Bits(bits) => Some(Op::Number(bits)),
            Initial::String(index) => Some(Op::String(dex.file.string(index), dex.stored_string(index)?)),
            Initial::Type(index) => Some(Op::Class(dex.types.get(index as usize)?)),
        }
    }
}
