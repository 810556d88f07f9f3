//! A Link Structure as JSON: `{"source-target": "method"}`.
//!
//! A link with flags or arguments is an object in place of the method, and several links between two pages are a
//! list. `*-page` is an entry and `*-*` an action on the device. In a key, a backslash makes the next `-`, `*` or
//! backslash part of a name.

use std::{borrow::Cow, fmt, path::Path};

use indexmap::IndexMap;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::{Map, Value, json};

use super::{Arguments, Effects, Hop, Link, LinkStructure};
use crate::scenario;

/// The version of the stored form, which a file may give under the key `version`.
const VERSION: u32 = 1;

impl LinkStructure {
    /// Parses the JSON form.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// Reads a file in the JSON form.
    pub fn read(path: &Path) -> Result<Self, scenario::Error> {
        Self::parse(&scenario::read_text(path)?).map_err(|error| scenario::Error::malformed(path, &error))
    }

    /// The JSON form. Unless it is to have `all`, it leaves out the entries, and has only the first of links that
    /// differ in nothing but their call.
    pub fn to_json(&self, all: bool) -> String {
        let mut pairs = IndexMap::<Hop, Vec<&Link>>::new();
        for link in self.links().iter().filter(|link| all || !matches!(link.hop, Hop::Entry(_))) {
            let pair = pairs.entry(link.hop).or_default();
            match pair.iter_mut().find(|kept| !all && kept.effects == link.effects) {
                Some(kept) if !kept.arguments.missing.is_empty() && link.arguments.missing.is_empty() => {
                    *kept = link;
                }
                Some(_) => {}
                None => pair.push(link),
            }
        }
        let lines = pairs.into_iter().map(|(hop, links)| {
            let mut values: Vec<_> = links.into_iter().map(value).collect();
            let value = if values.len() == 1 { values.remove(0) } else { values.into() };
            format!("\n  {}: {value}", Value::from(self.key(hop)))
        });
        format!("{{{}\n}}\n", lines.collect::<Vec<_>>().join(","))
    }

    fn key(&self, hop: Hop) -> String {
        let name = |page| match self.name(page) {
            "*" => Cow::from(r"\*"),
            name if name.contains('-') || name.ends_with('\\') || unescape(name) != name => {
                name.replace('\\', r"\\").replace('-', r"\-").into()
            }
            name => name.into(),
        };
        match hop {
            Hop::Between(source, target) => format!("{}-{}", name(source), name(target)),
            Hop::Entry(page) => format!("*-{}", name(page)),
            Hop::Device => "*-*".into(),
        }
    }

    fn hop(&mut self, key: &str) -> Result<Hop, String> {
        let mut escaped = false;
        let is_separator = |c: char| {
            let separates = c == '-' && !escaped;
            escaped = c == '\\' && !escaped;
            separates
        };
        let mut names = key.split(is_separator).map(str::trim);
        let fault = match (names.next(), names.next(), names.next()) {
            (_, None, _) => "has no `-`",
            (_, _, Some(_)) => r"has more than one `-` (write a dash in a name as `\\-`)",
            (None | Some(""), ..) | (_, Some(""), _) => "lacks a name on one side of the `-`",
            (Some("*"), Some("*"), _) => return Ok(Hop::Device),
            (Some("*"), Some(page), _) => return Ok(Hop::Entry(self.add_page(&unescape(page)))),
            (_, Some("*"), _) => "leads to `*`",
            (Some(source), Some(target), _) => {
                return Ok(Hop::Between(self.add_page(&unescape(source)), self.add_page(&unescape(target))));
            }
        };
        Err(format!("the key {} {fault}: a link's key is \"source-target\"", Value::from(key)))
    }
}

fn unescape(name: &str) -> Cow<'_, str> {
    if !name.contains('\\') {
        return name.into();
    }
    let mut rest = name.chars().peekable();
    let next = || rest.next().map(|c| rest.next_if(|next| c == '\\' && "\\-*".contains(*next)).unwrap_or(c));
    std::iter::from_fn(next).collect()
}

fn value(Link { method, arguments, effects, .. }: &Link) -> Value {
    #[derive(Serialize)]
    struct Detailed<'a> {
        method: &'a str,
        #[serde(flatten)]
        arguments: &'a Arguments,
        #[serde(flatten)]
        effects: &'a Effects,
    }
    if arguments.is_empty() && effects.is_empty() {
        json!(method)
    } else {
        json!(Detailed { method, arguments, effects })
    }
}

impl<'de> Deserialize<'de> for LinkStructure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs)
    }
}

struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = LinkStructure;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(r#"a Link Structure: an object such as {"main-about": "open_about"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<LinkStructure, A::Error> {
        let mut structure = LinkStructure::default();
        while let Some(key) = map.next_key::<String>()? {
            if key != "version" {
                let hop = structure.hop(&key).map_err(de::Error::custom)?;
                map.next_value_seed(Methods { structure: &mut structure, hop })?;
            } else if let version @ 2.. = map.next_value::<u32>()? {
                return Err(de::Error::custom(format!(
                    "Link Structure format {version} is newer than this program, which reads {VERSION}"
                )));
            }
        }
        Ok(structure)
    }
}

/// Adds the links that one key has.
struct Methods<'a> {
    structure: &'a mut LinkStructure,
    hop: Hop,
}

impl Methods<'_> {
    fn add<E: de::Error>(self, link: Link) -> Result<(), E> {
        if link.method.trim().is_empty() {
            return Err(E::custom("a link needs the name of a method"));
        }
        self.structure.add_link(link);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Methods<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Methods<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a method's name, an object with a `method`, or a list of those")
    }

    fn visit_str<E: de::Error>(self, method: &str) -> Result<(), E> {
        let link = Link::new(self.hop, method);
        self.add(link)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Methods { structure: self.structure, hop: self.hop })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Detailed {
            method: String,
            args: Vec<Value>,
            kwargs: Map<String, Value>,
            requires: Vec<String>,
            sets: Vec<String>,
            clears: Vec<String>,
        }
        let Detailed { method, args, kwargs, requires, sets, clears } =
            Detailed::deserialize(MapAccessDeserializer::new(map))?;
        let effects = Effects::new(&requires, &sets, &clears).map_err(de::Error::custom)?;
        let link = Link {
            hop: self.hop,
            method,
            arguments: Arguments { args, kwargs, missing: Vec::new() },
            effects,
        };
        self.add(link)
    }
}
