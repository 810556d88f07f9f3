//! Any names as CSPm identifiers.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::Builtin;

const KEYWORDS: &str = "False True Timed and assert channel datatype else endmodule exports external false if \
    include instance let module nametype not or print subtype then tock transparent true type within";

/// Gives each name an identifier of its own, which is no keyword and no built-in.
#[derive(Clone, Debug)]
pub struct Identifiers {
    taken: FxHashSet<String>,
    last_suffix: FxHashMap<String, usize>,
}

impl Identifiers {
    /// Keeps clear of the names that the script uses for itself.
    pub fn new(reserved: &[&str]) -> Self {
        let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
        let taken = KEYWORDS.split_whitespace().chain(builtins).chain(reserved.iter().copied());
        Self { taken: taken.map(String::from).collect(), last_suffix: FxHashMap::default() }
    }

    /// An identifier like this name that has not been given before.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut stem =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).join("_");
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'N');
        }
        let mut identifier = stem.clone();
        while !self.taken.insert(identifier.clone()) {
            let suffix = self.last_suffix.entry(stem.clone()).or_insert(1);
            *suffix += 1;
            identifier = format!("{stem}_{suffix}");
        }
        identifier
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_that_clash_are_numbered() {
        let mut identifiers = super::Identifiers::new(&["Path"]);
        let names = ["app.main", "app/main", "STOP", "Path"].map(|name| identifiers.fresh(name));
        assert_eq!(names, ["app_main", "app_main_2", "STOP_2", "Path_2"]);
    }
}
