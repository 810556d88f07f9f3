//! From an `XmlNode` to compiled XML. Text between elements is left out, since the analysis reads none.

use itertools::Itertools;

use super::{
    binary::{NONE, Pool, chunk, words},
    message::{Message, Result},
};

const FILE: u16 = 0x0003;
const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;
/// The offset of an element's attributes, and the size of each.
const ATTRIBUTE_LAYOUT: u32 = 20 | 20 << 16;

enum Task<'b> {
    Open(Message<'b>),
    Close(u32),
}

pub(in crate::android::apk) fn compile(bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut pool, mut nodes) = (Pool::default(), Vec::new());
    let mut tasks = vec![Task::Open(Message::parse(bytes)?)];
    while let Some(task) = tasks.pop() {
        let (kind, body) = match task {
            Task::Open(node) if !node.has(1) => continue,
            Task::Open(node) => {
                let element = node.child(1)?;
                let name = pool.index(element.text(3));
                tasks.push(Task::Close(name));
                tasks.extend(element.children(5)?.into_iter().rev().map(Task::Open));
                (START_ELEMENT, start(name, &element.children(4)?, &mut pool)?)
            }
            Task::Close(name) => (END_ELEMENT, vec![NONE, name]),
        };
        nodes.extend(chunk(kind, &words(&[0, NONE]), &words(&body)));
    }
    Ok(chunk(FILE, &[], &[pool.into_chunk(), chunk(RESOURCE_MAP, &[], &[]), nodes].concat()))
}

fn start(name: u32, attributes: &[Message], pool: &mut Pool) -> Result<Vec<u32>> {
    let count = u16::try_from(attributes.len()).map_err(|_| "an element has too many attributes")?;
    let mut body = vec![NONE, name, ATTRIBUTE_LAYOUT, count.into(), 0];
    // Attributes are sorted by resource id, and those with none come last, by namespace and name.
    let order = |it: &&Message| (it.number(5).wrapping_sub(1), it.text(1), it.text(2));
    for attribute in attributes.iter().sorted_by_cached_key(order) {
        let namespace = Some(attribute.text(1)).filter(|uri| !uri.is_empty());
        body.extend([namespace.map_or(NONE, |uri| pool.index(uri)), pool.index(attribute.text(2)), NONE]);
        body.extend(match attribute.has(6) {
            true => pool.item(&attribute.child(6)?)?,
            false => pool.string(attribute.text(3)),
        });
    }
    Ok(body)
}
