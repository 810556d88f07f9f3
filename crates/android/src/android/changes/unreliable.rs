//! When a comparison says nothing of what was edited, so that covering all of it would prove nothing.

use itertools::Itertools;

use crate::android::{
    Apk,
    names::{has_short_name, is_library},
};

/// Why the comparison of two builds is unreliable, if it is, given the classes in which they differ.
pub(super) fn reason<'c>(
    old: &Apk,
    new: &Apk,
    mut differing: impl Iterator<Item = &'c str>,
) -> Option<String> {
    if new.program.classes().next().is_none() {
        return Some(format!("{} has no DEX code, so it has no method to cover", new.path().display()));
    }
    // Obfuscated code that is the same in both builds, such as a vendor's library, does no harm.
    if !differing.any(|class| has_short_name(class) && !is_library(class)) {
        return None;
    }
    let obfuscated = [old, new].into_iter().filter(|apk| apk.looks_obfuscated());
    let subject = match obfuscated.map(|apk| apk.path()).dedup().collect_vec()[..] {
        [] => return None,
        [one] => format!("{} looks", one.display()),
        _ => format!("{} and {} look", old.path().display(), new.path().display()),
    };
    Some(format!(
        "{subject} obfuscated, so renamed code passes for new code; give each build's R8 mapping with --mapping"
    ))
}

impl Apk {
    /// Why the comparison that chose the `probed` methods of this build was unreliable, if it was. The probes of a
    /// comparison with mappings have the source's names, and so are not found unreliable.
    pub fn unreliable_probes<'m>(&self, probed: impl IntoIterator<Item = &'m str>) -> Option<String> {
        let classes = probed.into_iter().filter_map(|method| Some(method.split_once("->")?.0));
        reason(self, self, classes.filter(|class| self.program.class(class).is_some()))
    }
}
