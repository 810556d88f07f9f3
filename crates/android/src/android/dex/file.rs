//! One DEX file, with its tables of types, fields and methods resolved to names.

use std::sync::Arc;

use ddc_dex::{
    DEX_HEADER_SIZE, DexFile,
    annotations::{EncodedValue, read_encoded_value},
    reader::Cursor,
};
use rustc_hash::FxHashMap;

use super::{Mapping, container};

/// A field or method as an instruction names it. The class may only inherit it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub class: Arc<str>,
    pub name: Arc<str>,
    /// A field's type, or a method's prototype such as `(I)V`.
    pub signature: Arc<str>,
}

/// The value that a static field has before any code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Initial {
    /// A number's bits. Null and false are zero.
    Bits(i64),
    String(u32),
    Type(u32),
}

pub(crate) struct Dex {
    pub(super) file: DexFile,
    pub(super) types: Vec<Arc<str>>,
    pub(super) fields: Vec<Member>,
    pub(super) methods: Vec<Member>,
}

pub(super) fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Makes the checks that Android makes first. The parser reads a damaged table as an empty one, which
/// would pass for removed code.
fn verify(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() < DEX_HEADER_SIZE || !bytes.starts_with(b"dex\n") {
        return Err("it is not a DEX file".into());
    }
    let header = |at| word(bytes, at).unwrap_or(0);
    if header(0x20) != bytes.len() {
        return Err(format!("it has {} bytes, and its header says {}", bytes.len(), header(0x20)));
    }
    if container::checksum(bytes) as usize != header(8) {
        return Err("its checksum is wrong".into());
    }
    let tables = [(0x38, 4), (0x40, 4), (0x48, 12), (0x50, 8), (0x58, 8), (0x60, 32)];
    if tables.iter().any(|&(at, width)| header(at + 4) + header(at) * width > bytes.len()) {
        return Err("a table runs past its end".into());
    }
    // The parser allocates a list's declared length before reading it, so a damaged length is refused here.
    let offsets = |table: usize, width: usize, column: usize| {
        let rows = (0..header(table)).map(move |row| header(header(table + 4) + row * width + column));
        rows.filter(|&offset| offset != 0)
    };
    let types = offsets(0x48, 12, 8).chain(offsets(0x60, 32, 12)).map(|at| word(bytes, at));
    let members = offsets(0x60, 32, 24).flat_map(|at| {
        let mut cursor = Cursor::at(bytes, at);
        [(); 4].map(|()| cursor.read_uleb128().map(|length| length as usize))
    });
    if types.chain(members).any(|length| length.is_none_or(|length| length > bytes.len())) {
        return Err("a list runs past its end".into());
    }
    Ok(())
}

impl Dex {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, String> {
        verify(&bytes)?;
        let file = DexFile::parse(bytes)?;
        let member = |class, name, signature| Member {
            class: file.type_name_arc(class),
            name: file.string_arc(name),
            signature,
        };
        let fields = (0..file.field_count() as u32)
            .map(|index| file.field(index))
            .map(|field| member(field.class_idx, field.name_idx, file.type_name_arc(field.type_idx)))
            .collect();
        let methods = (0..file.method_count() as u32)
            .map(|index| file.method(index))
            .map(|method| member(method.class_idx, method.name_idx, file.proto_desc(method.proto_idx)))
            .collect();
        let types = (0..file.type_count() as u32).map(|index| file.type_name_arc(index)).collect();
        Ok(Self { file, types, fields, methods })
    }

    /// The ids of the mappings that R8 wrote with this file. Its markers sort among the last strings.
    pub fn mapping_ids(&self) -> impl Iterator<Item = String> {
        let strings = (0..self.file.string_count() as u32).rev().map(|index| self.file.string(index));
        strings.take_while(|text| *text >= "~~").filter_map(|text| {
            let marker: serde_json::Value = serde_json::from_str(text.strip_prefix("~~R8")?).ok()?;
            Some(marker["pg-map-id"].as_str()?.into())
        })
    }

    /// A string as it is stored, which keeps the lone surrogates that its text loses.
    pub(super) fn stored_string(&self, index: u32) -> Option<&[u8]> {
        let bytes = self.file.raw();
        let stored = bytes.get(word(bytes, word(bytes, 0x3c)? + 4 * index as usize)?..)?;
        let length = stored.iter().skip(1).position(|&byte| byte == 0)?;
        Some(&stored[..=length])
    }

    /// The values at `offset`. Numbers are decoded here, since the parser extends short ones wrongly.
    pub(super) fn initial_values(&self, offset: u32) -> Option<Vec<Initial>> {
        let bytes = self.file.raw();
        let mut cursor = Cursor::at(bytes, offset as usize);
        let count = if offset == 0 { 0 } else { cursor.read_uleb128()? };
        let (mut at, mut values) = (cursor.pos, Vec::new());
        for _ in 0..count {
            let (value, size) = read_encoded_value(bytes, at)?;
            let mut high = [0; 8];
            let stored = bytes.get(at + 1..at + size).filter(|stored| stored.len() <= 8)?;
            high[8 - stored.len()..].copy_from_slice(stored);
            let high = i64::from_le_bytes(high);
            values.push(match value {
                EncodedValue::Byte(_)
                | EncodedValue::Short(_)
                | EncodedValue::Int(_)
                | EncodedValue::Long(_) => Initial::Bits(high >> (64 - 8 * stored.len())),
                EncodedValue::Char(unit) => Initial::Bits(unit.into()),
                EncodedValue::Float(_) => Initial::Bits(high >> 32),
                EncodedValue::Double(_) => Initial::Bits(high),
                EncodedValue::Boolean(truth) => Initial::Bits(truth.into()),
                EncodedValue::String(index) => Initial::String(index),
                EncodedValue::Type(index) => Initial::Type(index),
                _ => Initial::Bits(0),
            });
            at += size;
        }
        Some(values)
    }

    /// Each class that this file defines, with its superclass and interfaces.
    pub(super) fn supertypes(&self) -> impl Iterator<Item = (Arc<str>, Vec<Arc<str>>)> {
        self.file.class_defs.iter().map(|class| {
            let parents = std::iter::once(class.superclass_idx).chain(self.file.interfaces_of(class));
            let name = |index: u32| self.types.get(index as usize).cloned();
            (name(class.class_idx).unwrap_or_default(), parents.filter_map(name).collect())
        })
    }

    /// Gives every type and member the name that it had in the source.
    pub(super) fn rename(&mut self, mapping: &Mapping, supertypes: &FxHashMap<Arc<str>, Vec<Arc<str>>>) {
        for member in self.fields.iter_mut().chain(&mut self.methods) {
            let signature = mapping.signature(&member.signature);
            let mut owners = vec![&member.class];
            let mut next = 0;
            while let Some(&owner) = owners.get(next) {
                for parent in supertypes.get(owner).into_iter().flatten() {
                    if !owners.contains(&parent) {
                        owners.push(parent);
                    }
                }
                next += 1;
            }
            let is_method = signature.starts_with('(');
            let name = (owners.iter().find_map(|owner| mapping.member(owner, &member.name, &signature)))
                .or_else(|| {
                    owners.iter().find_map(|owner| mapping.only_member(owner, &member.name, is_method))
                });
            *member = Member {
                class: mapping.signature(&member.class).into(),
                name: name.unwrap_or(&member.name).clone(),
                signature: signature.into(),
            };
        }
        for name in &mut self.types {
            *name = mapping.signature(name).into();
        }
    }
}
