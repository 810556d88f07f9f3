//! The device's state, as flags that links need and change.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeMap};

/// A flag that is on, written `online`, or off, written `!online`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition {
    /// The flag.
    pub flag: String,
    /// Whether it is on.
    pub on: bool,
}

impl Condition {
    /// Reads `flag` or `!flag`.
    pub fn parse(text: &str) -> Self {
        match text.trim().strip_prefix('!') {
            Some(flag) => Self { flag: flag.trim().into(), on: false },
            None => Self { flag: text.trim().into(), on: true },
        }
    }

    /// Makes it hold in a sorted list of the flags that are on.
    pub(crate) fn impose(&self, flags: &mut Vec<String>) {
        match flags.binary_search(&self.flag) {
            Ok(at) if !self.on => _ = flags.remove(at),
            Err(at) if self.on => flags.insert(at, self.flag.clone()),
            _ => {}
        }
    }

    fn negated(&self) -> Self {
        Self { flag: self.flag.clone(), on: !self.on }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", if self.on { "" } else { "!" }, self.flag)
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What a call needs of the flags, and what it does to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    requires: Vec<Condition>,
    ensures: Vec<Condition>,
}

impl Effects {
    /// The effects of the keywords `requires`, `sets` and `clears`, unless they contradict themselves.
    pub fn new(requires: &[String], sets: &[String], clears: &[String]) -> Result<Self, String> {
        let parse = |texts: &[String]| texts.iter().map(|text| Condition::parse(text)).collect::<Vec<_>>();
        let mut effects = Self { requires: parse(requires), ensures: parse(sets) };
        effects.ensures.extend(parse(clears).iter().map(Condition::negated));
        let lists = [
            (&mut effects.requires, "required to be both on and off"),
            (&mut effects.ensures, "both set and cleared"),
        ];
        for (conditions, clash) in lists {
            conditions.sort_unstable();
            conditions.dedup();
            if conditions.iter().any(|condition| condition.flag.is_empty()) {
                return Err("a flag needs a name".into());
            }
            if let Some([both, _]) = conditions.array_windows().find(|[a, b]| a.flag == b.flag) {
                return Err(format!("the flag `{}` is {clash}", both.flag));
            }
        }
        Ok(effects)
    }

    /// What must hold before the call.
    pub fn requires(&self) -> &[Condition] {
        &self.requires
    }

    /// What holds after it.
    pub fn ensures(&self) -> &[Condition] {
        &self.ensures
    }

    /// Whether the call has nothing to do with flags.
    pub fn is_empty(&self) -> bool {
        self.requires.is_empty() && self.ensures.is_empty()
    }

    /// Whether two calls can be made in either order: neither changes a flag that the other mentions.
    pub(super) fn commutes_with(&self, other: &Self) -> bool {
        let disturbs = |a: &Self, b: &Self| {
            a.ensures
                .iter()
                .any(|changed| b.requires.iter().chain(&b.ensures).any(|it| it.flag == changed.flag))
        };
        !disturbs(self, other) && !disturbs(other, self)
    }

    /// Changes a sorted list of the flags that are on as the call does.
    pub(crate) fn apply(&self, flags: &mut Vec<String>) {
        self.ensures.iter().for_each(|condition| condition.impose(flags));
    }

    fn changed_to(&self, on: bool) -> impl Iterator<Item = &str> {
        self.ensures.iter().filter(move |condition| condition.on == on).map(|condition| &*condition.flag)
    }

    /// Each keyword that has any flags, with them.
    fn keywords(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let lists = [
            ("requires", self.requires.iter().map(Condition::to_string).collect::<Vec<_>>()),
            ("sets", self.changed_to(true).map(String::from).collect()),
            ("clears", self.changed_to(false).map(String::from).collect()),
        ];
        lists.into_iter().filter(|(_, flags)| !flags.is_empty())
    }
}

impl fmt::Display for Effects {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> =
            self.keywords().map(|(word, flags)| format!("{word} {}", flags.join(", "))).collect();
        out.write_str(&parts.join("; "))
    }
}

impl Serialize for Effects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.keywords().try_for_each(|(word, flags)| map.serialize_entry(word, &flags))?;
        map.end()
    }
}
