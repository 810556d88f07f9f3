//! Pairs the resources of two builds, whose ids move with every resource that is added.
//!
//! A resource is known by its name where the name means something, and otherwise by its content. An obfuscator
//! may collapse all names into one, or deal out short ones afresh for each build.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Token, token};
use crate::android::apk::{
    contents::{Content, Contents},
    resources::{Resources, is_collapsed},
};

/// A resource's content covers the resources that it refers to, up to this many references away.
const DEPTH: usize = 4;

/// For each resource id of a build, a token that its counterpart in the other build shares.
pub(super) type Identities = FxHashMap<u32, Token>;

#[derive(Clone)]
struct Resource<'c> {
    side: usize,
    id: u32,
    name: String,
    /// Whether an obfuscator, and no person, chose the name.
    is_obfuscated: bool,
    /// Its kind and content, without what it refers to.
    shallow: Token,
    /// Its kind and content, with what it refers to.
    deep: Token,
    content: &'c Content,
}

impl Resource<'_> {
    fn kind(&self) -> &str {
        kind(&self.name)
    }
}

fn kind(name: &str) -> &str {
    name.split_once('/').map_or(name, |(kind, _)| kind)
}

/// A content as one token, given tokens for the resources that it refers to.
pub(super) fn resolved(content: &Content, tokens: &FxHashMap<u32, Token>) -> Token {
    content.references.iter().fold(content.hash, |before, id| token((before, tokens.get(id))))
}

fn list<'c>(side: usize, resources: &Resources, contents: &'c Contents) -> Vec<Resource<'c>> {
    let mut deep = FxHashMap::default();
    for _ in 0..=DEPTH {
        deep = contents.resources.iter().map(|(&id, content)| (id, resolved(content, &deep))).collect();
    }
    let named =
        contents.resources.iter().filter_map(|(&id, content)| Some((id, resources.own_name(id)?, content)));
    let named = named.collect_vec();
    let is_short = |name: &str| name.len() <= kind(name).len() + "/abc".len();
    let are_most_short = 2 * named.iter().filter(|(_, name, _)| is_short(name)).count() > named.len();
    let resource = |(id, name, content): (u32, String, &'c Content)| Resource {
        side,
        id,
        is_obfuscated: is_collapsed(&name) || are_most_short && is_short(&name),
        shallow: token((kind(&name), content.hash)),
        deep: token((kind(&name), deep[&id])),
        name,
        content,
    };
    named.into_iter().map(resource).collect()
}

struct Pairing<'c> {
    /// The resources that have no counterpart yet, each build's in order of id.
    open: Vec<Resource<'c>>,
    identities: [Identities; 2],
}

impl Pairing<'_> {
    /// Pairs the open resources that have equal keys.
    fn by<K: Hash>(&mut self, key: impl Fn(&Resource) -> Option<K>) {
        let mut groups: FxHashMap<Token, [Vec<&Resource>; 2]> = FxHashMap::default();
        for resource in &self.open {
            if let Some(key) = key(resource) {
                groups.entry(token(key)).or_default()[resource.side].push(resource);
            }
        }
        for [old, new] in groups.values().filter(|[old, new]| !old.is_empty() && !new.is_empty()) {
            // Copies of one value can stand for each other. Two ids or attributes are distinct even if they look
            // alike, and they pair in the order of their ids, which is that of their names in the source.
            let are_copies = !matches!(old[0].kind(), "id" | "attr")
                && old.iter().chain(new).map(|resource| resource.deep).all_equal();
            for (rank, resource) in old.iter().enumerate().chain(new.iter().enumerate()) {
                let partner =
                    if are_copies { old.first() } else { old.get(rank).filter(|_| rank < new.len()) };
                self.identities[resource.side]
                    .extend(partner.map(|partner| (resource.id, token(partner.id))));
            }
        }
        self.open.retain(|resource| !self.identities[resource.side].contains_key(&resource.id));
    }
}

pub(super) fn pair(resources: [&Resources; 2], contents: &[Contents; 2]) -> [Identities; 2] {
    let (old, new) =
        rayon::join(|| list(0, resources[0], &contents[0]), || list(1, resources[1], &contents[1]));
    let mut pairing = Pairing { open: [old, new].concat(), identities: Default::default() };
    let name = |resource: &Resource| (!resource.is_obfuscated).then(|| resource.name.clone());
    pairing.by(|resource| Some((name(resource)?, resource.deep)));

    // Where names were shuffled, the content that has left one name has come to another.
    let contents_of = |side| pairing.open.iter().filter(move |it| it.side == side).map(|it| it.deep);
    let arrived: FxHashSet<_> = contents_of(1).collect();
    let moved: FxHashSet<_> = contents_of(0).filter(|content| arrived.contains(content)).collect();
    pairing.by(|resource| name(resource).filter(|_| !moved.contains(&resource.deep)));
    pairing.by(|resource| Some(resource.deep));
    pairing.by(name);

    // A layout or a view stays the same one when a text or a picture in it is edited.
    let refers = |resource: &Resource| !resource.content.references.is_empty() && resource.kind() != "string";
    pairing.by(|resource| (resource.is_obfuscated && refers(resource)).then_some(resource.shallow));

    let Pairing { open, mut identities } = pairing;
    for resource in open {
        identities[resource.side].insert(resource.id, token((resource.side, resource.id)));
    }
    identities
}
