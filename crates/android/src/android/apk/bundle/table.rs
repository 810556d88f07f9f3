//! From a `ResourceTable` to `resources.arsc`.

use std::collections::BTreeMap;

use super::{
    binary::{DECIMAL, NONE, Pool, chunk, value, words},
    configuration,
    message::{Message, Result},
};
use crate::android::apk::archive::ENTRY_LIMIT_MIB;

const TABLE: u16 = 0x0002;
const PACKAGE: u16 = 0x0200;
const TYPE: u16 = 0x0201;
const TYPE_SPEC: u16 = 0x0202;
const PACKAGE_HEADER_SIZE: u32 = 288;
const TYPE_HEADER_SIZE: u32 = 20 + configuration::SIZE as u32;
/// The first words of an entry with one value, and of one with a map.
const SIMPLE: u32 = 8;
const COMPLEX: u32 = 16 | 1 << 16;
/// The keys of a map that are not resources count from here.
const RESERVED: u32 = 0x0100_0000;

#[derive(Default)]
struct Writer {
    strings: Pool,
    /// The slots for entries so far. Each configuration has a slot for every entry of its type.
    slots: u64,
}

pub(in crate::android::apk) fn compile(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = Writer::default();
    let packages = Message::parse(bytes)?.children(2)?;
    let chunks = packages.iter().map(|package| writer.package(package)).collect::<Result<Vec<_>>>()?;
    Ok(chunk(TABLE, &words(&[chunks.len() as u32]), &[writer.strings.into_chunk(), chunks.concat()].concat()))
}

/// The id of a package, a type or an entry.
fn id(message: &Message) -> Result<u32> {
    Ok(message.child(1)?.number(1))
}

impl Writer {
    fn package(&mut self, package: &Message) -> Result<Vec<u8>> {
        let types = package.children(3)?.into_iter().map(|kind| Ok((id(&kind)? as u8, kind)));
        let types: BTreeMap<_, _> = types.collect::<Result<_>>()?;
        let (mut names, mut keys, mut chunks) = (Pool::default(), Pool::default(), Vec::new());
        for number in 1..=types.keys().copied().max().unwrap_or(0) {
            // A type's name is found by its id, so an unused id needs a name too.
            names.index(types.get(&number).map_or_else(|| format!("?{number}"), |kind| kind.text(2)));
            if let Some(kind) = types.get(&number) {
                chunks.extend(self.entries(number.into(), &kind.children(3)?, &mut keys)?);
            }
        }
        let names = names.into_chunk();
        let mut header = words(&[id(package)?]);
        header.extend(package.text(2).encode_utf16().take(127).flat_map(u16::to_le_bytes));
        header.resize(4 + 256, 0);
        header.extend(words(&[PACKAGE_HEADER_SIZE, 0, PACKAGE_HEADER_SIZE + names.len() as u32, 0, 0]));
        Ok(chunk(PACKAGE, &header, &[names, keys.into_chunk(), chunks].concat()))
    }

    /// The chunks of one type: its specification, and its entries in each configuration.
    fn entries(&mut self, kind: u32, entries: &[Message], keys: &mut Pool) -> Result<Vec<u8>> {
        let (mut configurations, mut count) = (BTreeMap::<_, BTreeMap<_, _>>::new(), 0);
        for entry in entries {
            let (index, key) = (id(entry)? & 0xffff, keys.index(entry.text(2)));
            count = count.max(index + 1);
            for variant in entry.children(6)? {
                if let Some(written) = self.entry(key, &variant.child(2)?)? {
                    let configuration = configuration::compile(&variant.child(1)?);
                    configurations.entry(configuration).or_default().insert(index as usize, written);
                }
            }
        }
        self.slots += u64::from(count) * (1 + configurations.len() as u64);
        if 4 * self.slots > ENTRY_LIMIT_MIB << 20 {
            return Err(format!("its table would be larger than {ENTRY_LIMIT_MIB} MiB"));
        }
        let mut chunks = chunk(TYPE_SPEC, &words(&[kind, count]), &vec![0; 4 * count as usize]);
        for (configuration, entries) in configurations {
            let mut body = vec![NONE; count as usize];
            for (index, entry) in entries {
                body[index] = 4 * (body.len() as u32 - count);
                body.extend(entry);
            }
            let header = [&words(&[kind, count, TYPE_HEADER_SIZE + 4 * count])[..], &configuration].concat();
            chunks.extend(chunk(TYPE, &header, &words(&body)));
        }
        Ok(chunks)
    }

    /// The entry for a `Value`, unless it is of a kind that only the compiler needs, such as a styleable.
    fn entry(&mut self, key: u32, given: &Message) -> Result<Option<Vec<u32>>> {
        if given.has(4) {
            return Ok(Some([[SIMPLE, key], self.strings.item(&given.child(4)?)?].concat()));
        }
        let compound = given.child(5)?;
        let Some(field) = [1, 2, 4, 5].into_iter().find(|&field| compound.has(field)) else {
            return Ok(None);
        };
        let map = compound.child(field)?;
        let (parent, mut items) = match field {
            1 => (0, attribute(&map)?),
            2 => (map.child(1)?.number(2), self.items(&map, 3, 4, |_, it| Ok(it.child(3)?.number(2)))?),
            4 => (0, self.items(&map, 1, 3, |index, _| Ok(RESERVED + 1 + index))?),
            // The quantities count from zero to other, and their keys from other to many.
            _ => (0, self.items(&map, 1, 4, |_, it| Ok(RESERVED + 4 + (it.number(3) % 6 + 1) % 6))?),
        };
        if field == 2 {
            items.sort_by_key(|&(key, _)| key);
        }
        let head = [COMPLEX, key, parent, items.len() as u32];
        let items = items.into_iter().flat_map(|(key, [kind, data])| [key, kind, data]);
        Ok(Some(head.into_iter().chain(items).collect()))
    }

    /// The keys and values of a style, an array or plurals. `list` and `item` are the numbers of their fields.
    fn items(
        &mut self,
        map: &Message,
        list: u32,
        item: u32,
        key: impl Fn(u32, &Message) -> Result<u32>,
    ) -> Result<Vec<(u32, [u32; 2])>> {
        let read = |(it, index): (&Message, u32)| Ok((key(index, it)?, self.strings.item(&it.child(item)?)?));
        map.children(list)?.iter().zip(0..).map(read).collect()
    }
}

/// An attribute's formats, its bounds if it has any, and its named values.
fn attribute(attribute: &Message) -> Result<Vec<(u32, [u32; 2])>> {
    let mut items = vec![(RESERVED, value(DECIMAL, attribute.number(1)))];
    for (field, unbounded) in [(2, i32::MIN), (3, i32::MAX)] {
        let bound = Some(attribute.number(field)).filter(|&bound| bound as i32 != unbounded);
        items.extend(bound.map(|bound| (RESERVED + field - 1, value(DECIMAL, bound))));
    }
    for symbol in attribute.children(4)? {
        let kind = if symbol.has(5) { symbol.number(5) as u8 } else { DECIMAL };
        items.push((symbol.child(3)?.number(2), value(kind, symbol.number(4))));
    }
    Ok(items)
}
