//! The To-Be-Covered set: the methods whose meaning differs between two builds.

mod arrays;
mod cases;
mod compose;
mod equivalence;
mod generated;
mod inline;
mod positional;
mod renamed;
mod resources;
mod state;
mod symbols;
mod terms;
mod unanalysed;

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use self::unanalysed::Part;
use self::{equivalence::Side, positional::Pairs, symbols::Symbols};
pub(crate) use self::{renamed::library_methods, unanalysed::is_of_screens};
use super::{
    Apk, Error, Scope,
    apk::contents::Contents,
    dex::{Body, MethodId, Program},
    names::is_renamed_class,
};
use crate::text::{
    inert,
    units::{counted, grouped},
};

/// A note names this many things, and counts the rest.
const NAMED_IN_NOTE: usize = 5;

/// How the methods of two builds differ. Each list holds sorted descriptors, such as `Lpkg/Class;->name(I)V`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Changes {
    /// Methods that only the new build has.
    pub added: Vec<String>,
    /// Methods that do something else now, or that could not be proved to do the same.
    pub changed: Vec<String>,
    /// Methods that only the old build has.
    pub removed: Vec<String>,
    /// Methods that differ only in form, and helpers that only a newer build tool added.
    pub recompiled: Vec<String>,
    /// For each known library, and each package outside the chosen ones, how many methods differ. They are not to
    /// be covered.
    pub libraries: BTreeMap<String, usize>,
    /// What else differs, by name. Nothing here puts a method in the set to be covered.
    pub unanalysed: BTreeMap<Part, Vec<String>>,
    /// Why the lists of methods say nothing of what was edited, if that is so.
    pub unreliable: Option<String>,
    /// Whether renamed code was paired by its structure, for want of a mapping.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paired_by_structure: bool,
    /// The new build's [destructive calls](Apk::destructive_calls), changed or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub destructive_calls: Vec<String>,
    /// The added and changed methods of the new build that have code to run, sorted.
    #[serde(skip)]
    pub(crate) methods: Vec<MethodId>,
    /// The components whose entries in the manifest were added or edited, by name.
    #[serde(skip)]
    pub(crate) components: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Verdict {
    Same,
    Recompiled,
    Changed,
    Added,
    /// Added or changed, in the renamed code of this library.
    Library(&'static str),
}

impl Verdict {
    fn differs(self) -> bool {
        matches!(self, Self::Changed | Self::Added)
    }
}

struct Comparison<'p> {
    sides: [Symbols<'p>; 2],
    /// On each side, the compiler's helpers that stand for the same thing as one on the other. Any other helper
    /// is compared as part of its callers, since they hold the source that it came from.
    kept: [FxHashSet<MethodId>; 2],
}

impl Changes {
    /// Compares the classes that `scope` covers in two builds of one app.
    ///
    /// ```no_run
    /// use aeting::android::{Apk, Changes, Scope};
    ///
    /// let (old, new) = (Apk::open("old.apk")?, Apk::open("new.apk")?);
    /// let changes = Changes::between(&old, &new, &Scope::new(&[&old, &new], &[])?)?;
    /// println!("{} methods to cover", changes.to_be_covered().len());
    /// # Ok::<(), aeting::android::Error>(())
    /// ```
    pub fn between(old: &Apk, new: &Apk, scope: &Scope) -> Result<Self, Error> {
        if old.package() != new.package() {
            let (old_package, new_package) = (old.package().into(), new.package().into());
            return Err(Error::DifferentApps {
                old: old.path().into(),
                old_package,
                new: new.path().into(),
                new_package,
            });
        }
        let level = old.min_sdk().max(new.min_sdk());
        let contents =
            rayon::join(|| Contents::since(&old.resources, level), || Contents::since(&new.resources, level))
                .into();
        let [old_resources, new_resources] = resources::pair([&old.resources, &new.resources], &contents);
        let mut sides = [Symbols::new(old, old_resources), Symbols::new(new, new_resources)];
        let unanalysed = unanalysed::outside_code(&sides, &contents);
        let obfuscated = [new, old].into_iter().find(|apk| apk.looks_obfuscated());
        let renamed = obfuscated.map(|_| renamed::pair(&mut sides)).unwrap_or_default();
        let scope = &scope.with_renamed([old, new]);
        let mut uncounted = unanalysed::outside_scope(&sides, scope, &renamed.methods);
        let positional = positional::pair(&mut sides, scope);
        let counterparts = counterparts(&sides, &positional, &renamed, scope);
        let pairs = counterparts.iter().map(|(&method, &before)| (before, method));
        let kept: (FxHashSet<_>, FxHashSet<_>) =
            pairs.filter(|&pair| generated::is_kept(&sides, pair.into())).unzip();
        let comparison = Comparison { sides, kept: kept.into() };

        let judge = |method| match counterparts.get(&method) {
            Some(&before) => (method, comparison.judge([before, method])),
            None => (method, Verdict::Added),
        };
        let counted: FxHashSet<_> =
            own_methods(&new.program, scope).into_iter().chain(counterparts.keys().copied()).collect();
        let mut verdicts: FxHashMap<_, _> = counted.into_par_iter().map(judge).collect();
        let mut removed = own_methods(&old.program, scope);
        let is_renamed = |(&method, verdict): (&MethodId, &Verdict)| {
            verdict.differs() && is_renamed_class(&new.program.member(method).class)
        };
        // Obfuscated code that is the same in both builds, such as a vendor's library, leaves no doubt.
        let doubtful = obfuscated.filter(|_| !new.looks_obfuscated() || verdicts.iter().any(is_renamed));
        if let Some(apk) = doubtful {
            let paired = verdicts.values().filter(|verdict| !verdict.differs()).count();
            let methods = verdicts.len().min(removed.len());
            if paired * 2 < methods {
                return Err(Error::NeedsMapping { path: apk.path().into(), paired, methods });
            }
            set_libraries_aside(&mut verdicts, &new.program, scope, &renamed);
        }
        uncounted.extend(verdicts.values().filter_map(|verdict| match verdict {
            Verdict::Library(name) => Some((*name, 1)),
            _ => None,
        }));
        let having = |verdicts: &FxHashMap<MethodId, Verdict>, wanted| -> Vec<MethodId> {
            verdicts
                .iter()
                .filter(|&(_, &verdict)| verdict == wanted)
                .map(|(&method, _)| method)
                .sorted()
                .collect()
        };
        let [added, changed] = [Verdict::Added, Verdict::Changed].map(|wanted| having(&verdicts, wanted));
        let noise = generated::only_for_form(old, new, scope, &added, &changed);
        verdicts.extend(noise.into_iter().map(|method| (method, Verdict::Recompiled)));

        let added = having(&verdicts, Verdict::Added);
        let paired: FxHashSet<_> = counterparts.values().collect();
        removed.retain(|method| !paired.contains(method));
        let unreliable = (new.program.classes().next().is_none())
            .then(|| format!("{} has no DEX code, so it has no method to cover", new.path().display()));
        Ok(Self {
            added: descriptors(&new.program, &added),
            changed: descriptors(&new.program, &changed),
            removed: descriptors(&old.program, &removed),
            recompiled: descriptors(&new.program, &having(&verdicts, Verdict::Recompiled)),
            libraries: unanalysed::by_library(&uncounted),
            unanalysed,
            unreliable,
            paired_by_structure: doubtful.is_some(),
            destructive_calls: new.destructive_calls(),
            components: unanalysed::edited_components(old, new),
            methods: added
                .into_iter()
                .chain(changed)
                .filter(|&method| new.program.has_code(method))
                .sorted()
                .collect(),
        })
    }

    /// The added and changed methods, sorted.
    pub fn to_be_covered(&self) -> Vec<&str> {
        self.added.iter().merge(&self.changed).map(String::as_str).collect()
    }

    /// A line on the libraries that differ, if any does, and one on each part that differs and is not analysed.
    pub fn notes(&self) -> Vec<String> {
        let libraries = (!self.libraries.is_empty()).then(|| {
            let total = counted(self.libraries.values().sum::<usize>() as u64, "method");
            let largest = self.libraries.iter().sorted_by_key(|&(_, count)| Reverse(count));
            let names =
                largest.map(|(name, count)| format!("{name} ({})", grouped(*count as u64))).collect_vec();
            format!("not counted: the builds differ in {total} of libraries: {}", abridged(&names))
        });
        let parts = self.unanalysed.iter().map(|(part, names)| match part {
            Part::Manifest => format!("not analysed: the builds differ in {part}"),
            _ => format!(
                "not analysed: the builds differ in {part}: {}",
                abridged(&unanalysed::own_first(names))
            ),
        });
        libraries.into_iter().chain(parts).collect()
    }

    /// The methods to be covered that are among these.
    pub(crate) fn among<'a>(&'a self, methods: &'a [MethodId]) -> impl Iterator<Item = MethodId> {
        methods.iter().copied().filter(|method| self.methods.binary_search(method).is_ok())
    }

    /// Those of the methods to be covered that have code to run, sorted. Each has two descriptors: the one
    /// listed here, and the one in the DEX files of `new`. The two differ only under a mapping.
    pub fn runnable(&self, new: &Apk) -> Vec<(String, String)> {
        let descriptors =
            |&method| (new.program.member(method).to_string(), new.program.stored_descriptor(method));
        self.methods.iter().map(descriptors).sorted().collect()
    }
}

/// The first few of some names, and the number of the others.
pub(crate) fn abridged(names: &[String]) -> String {
    let shown = inert(&names.iter().take(NAMED_IN_NOTE).join(", "));
    match names.len().saturating_sub(NAMED_IN_NOTE) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn own_methods(program: &Program, scope: &Scope) -> Vec<MethodId> {
    program.classes().filter(|class| scope.contains(&class.name)).flat_map(|class| class.methods()).collect()
}

fn descriptors(program: &Program, methods: &[MethodId]) -> Vec<String> {
    methods.iter().map(|&method| program.member(method).to_string()).sorted().collect()
}

/// Takes the renamed code of libraries out of the methods that differ. R8 may have inlined an edit of the app into
/// a library's method, so one is set aside only if it kept its shape, or came with a library that is new.
fn set_libraries_aside(
    verdicts: &mut FxHashMap<MethodId, Verdict>,
    program: &Program,
    scope: &Scope,
    renamed: &renamed::Pairs,
) {
    let is_new = |method| !renamed.methods.contains_key(&method);
    let renamed::Libraries { all, new } = renamed::Libraries::find(program, scope, is_new);
    for (method, verdict) in verdicts.iter_mut().filter(|(_, verdict)| verdict.differs()) {
        let found = if renamed.same_shape.contains(method) { &all } else { &new };
        *verdict = found.get(method).map_or(*verdict, |name| Verdict::Library(name));
    }
}

/// For each method of the new build, the one in the old build that it is a version of.
fn counterparts(
    [old, new]: &[Symbols; 2],
    positional: &Pairs,
    renamed: &renamed::Pairs,
    scope: &Scope,
) -> FxHashMap<MethodId, MethodId> {
    let mut counterparts = FxHashMap::default();
    for class in new.apk.program.classes().filter(|class| scope.contains(&class.name)) {
        let before = match new.classes.contains_key(&*class.name) {
            true => positional.classes.get(&*class.name).or(renamed.classes.get(&*class.name)).copied(),
            false => old.apk.program.class(&class.name),
        };
        let Some(before) = before else { continue };
        let mut candidates = before.methods().into_group_map_by(|&method| old.selector(method));
        for method in class.methods() {
            let Some(alike) = candidates.get_mut(&new.selector(method)) else { continue };
            // Copies of one lambda share a selector, and then the pairing says which is which.
            let chosen = alike.iter().position(|other| positional.methods.get(&method) == Some(other));
            if !alike.is_empty() {
                counterparts.insert(method, alike.remove(chosen.unwrap_or(0)));
            }
        }
    }
    let counts = |symbols: &Symbols, method| scope.contains(&symbols.apk.program.member(method).class);
    let moved = renamed.movable.iter().map(|&method| (method, renamed.methods[&method]));
    counterparts.extend(moved.filter(|&(method, before)| counts(new, method) || counts(old, before)));
    counterparts
}

impl Comparison<'_> {
    fn judge(&self, methods: [MethodId; 2]) -> Verdict {
        let programs = self.sides.each_ref().map(|side| &side.apk.program);
        let flags = [0, 1].map(|side| programs[side].flags(methods[side]));
        if flags[0].behaviour() != flags[1].behaviour() {
            return Verdict::Changed;
        }
        let mut bodies = match [0, 1].map(|side| self.sides[side].body(methods[side])) {
            [Some(old), Some(new)] => [old, new],
            _ if (0..2).any(|side| programs[side].has_code(methods[side])) => return Verdict::Changed,
            _ => return Verdict::Same,
        };
        if cases::are_relabelled(programs, &bodies) {
            return Verdict::Changed;
        }
        let mut inlined = false;
        for (side, body) in bodies.iter_mut().enumerate() {
            let length = body.code.len();
            inline::inline(body, programs[side], |method| {
                let is_renamed = self.sides[side].members.contains_key(programs[side].member(method));
                generated::is_helper(programs[side], method)
                    && !self.kept[side].contains(&method)
                    && !is_renamed
            });
            inlined |= body.code.len() > length;
        }
        let [old, new] = [0, 1].map(|side| self.sides[side].form(&bodies[side]));
        if old == new {
            return Verdict::Same;
        }
        // No compiler alters one operation and nothing else. That is an edit, even to a value that is unused.
        let mut differences = old.iter().zip(&new).filter(|(old, new)| old != new);
        if let (Some((before, after)), None) = (differences.next(), differences.next())
            && old.len() == new.len()
            && before.0 != after.0
            && !inlined
        {
            return Verdict::Changed;
        }
        let is_proved = |bodies: &[Body; 2]| {
            let side =
                |side: usize| Side { symbols: &self.sides[side], method: methods[side], body: &bodies[side] };
            equivalence::equivalent([0, 1].map(side), self.sides[1].apk.min_sdk())
        };
        // `gather` may recognise an array literal in only one of the bodies, so they are first tried as they are.
        if is_proved(&bodies) || bodies.each_mut().map(arrays::gather).contains(&true) && is_proved(&bodies) {
            return Verdict::Recompiled;
        }
        Verdict::Changed
    }
}
