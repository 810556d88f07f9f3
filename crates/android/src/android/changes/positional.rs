//! Pairs the classes and methods that compilers number by position: lambdas, anonymous classes, accessors.
//! One new lambda renames every later one, so these are matched by what they contain.
//!
//! Colour refinement gives each a colour that covers its code and, round by round, the code of those that it
//! names. Equal colours pair. What is left pairs by name, or else by order. A poor pairing hides nothing,
//! since every pair is compared afterwards, and so is all the code that names it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::symbols::{Symbols, Token, token};
use crate::android::{
    Scope,
    dex::{Body, Class, Flags, MethodId, Op},
};

#[derive(Clone, Copy)]
enum Item<'p> {
    Class(&'p Class),
    Method(MethodId),
}

struct Unit<'p> {
    side: usize,
    item: Item<'p>,
    name: String,
    /// The name without its numbers. Only units with one stem are paired.
    stem: Token,
    bodies: Vec<(MethodId, Option<Body<'p>>)>,
    colour: Token,
}

fn is_positional_class(name: &str) -> bool {
    let inner = name.split_once('$').map_or("", |(_, inner)| inner);
    let numbered = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    inner.contains("Synthetic") || inner.contains("$Lambda$") || inner.split(['$', ';']).any(numbered)
}

fn is_positional_method(name: &str, flags: Flags) -> bool {
    let generated = name.contains("lambda$") || name.contains("$lambda") || name.starts_with("access$");
    generated && name.contains(|letter: char| letter.is_ascii_digit())
        || flags.has(Flags::SYNTHETIC) && name.starts_with("m$")
}

/// A generated name without its counters and hashes.
fn stem(name: &str) -> String {
    if name.starts_with("$r8$lambda$") {
        return "$r8$lambda$".into();
    }
    let hashed = name.contains("-$$Lambda$") || name.contains("$$InternalSynthetic");
    let name = if hashed { name.rsplit_once('$').map_or(name, |(front, _)| front) } else { name };
    let mut parts = name.split('$');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |stem, part| stem + "$" + &part.replace(|letter: char| letter.is_ascii_digit(), ""))
}

fn units<'p>(side: usize, symbols: &Symbols<'p>, scope: &Scope) -> Vec<Unit<'p>> {
    let program = &symbols.apk.program;
    let mut units = Vec::new();
    let mut add = |item, name: String, stem: Token, methods: Vec<MethodId>| {
        let bodies = methods.into_iter().map(|method| (method, symbols.body(method))).collect();
        units.push(Unit { side, item, name, stem, bodies, colour: stem });
    };
    for class in program.classes().filter(|class| scope.contains(&class.name)) {
        if is_positional_class(&class.name) && !symbols.classes.contains_key(&*class.name) {
            let supertypes = class.supertypes.iter().map(|parent| stem(parent)).collect_vec();
            let stem = token((stem(&class.name), supertypes));
            add(Item::Class(class), class.name.to_string(), stem, class.methods().collect());
        }
        for method in class.methods() {
            let member = program.member(method);
            if is_positional_method(&member.name, program.flags(method)) {
                let stem = token((stem(&class.name), stem(&member.name), stem(&member.signature)));
                add(Item::Method(method), member.to_string(), stem, vec![method]);
            }
        }
    }
    units
}

impl<'p> Unit<'p> {
    fn record_colour(&self, sides: &mut [Symbols<'p>; 2]) {
        match self.item {
            Item::Class(class) => sides[self.side].classes.insert(&class.name, self.colour),
            Item::Method(method) => sides[self.side].methods.insert(method, self.colour),
        };
    }

    fn refined(&self, symbols: &Symbols) -> Token {
        let program = &symbols.apk.program;
        let method = |(method, body): &(MethodId, Option<Body>)| {
            let form = body.as_ref().map(|body| symbols.form(body));
            token((symbols.selector(*method), program.flags(*method).behaviour(), form))
        };
        token((self.colour, self.bodies.iter().map(method).sorted().collect_vec()))
    }
}

/// Colours the units until a round tells no more of them apart.
fn refine<'p>(units: &mut [Unit<'p>], sides: &mut [Symbols<'p>; 2]) {
    units.iter_mut().for_each(|unit| unit.colour = unit.stem);
    units.iter().for_each(|unit| unit.record_colour(sides));
    let mut count = 0;
    loop {
        units.par_iter_mut().for_each(|unit| unit.colour = unit.refined(&sides[unit.side]));
        units.iter().for_each(|unit| unit.record_colour(sides));
        let before = std::mem::replace(&mut count, units.iter().map(|unit| unit.colour).unique().count());
        if count == before {
            return;
        }
    }
}

/// The old and the new units that share each key, in order of position.
fn groups<K: Ord>(units: &[Unit], key: impl Fn(&Unit) -> Option<K>) -> Vec<[Vec<usize>; 2]> {
    let mut groups: BTreeMap<K, [Vec<usize>; 2]> = BTreeMap::new();
    for (index, unit) in units.iter().enumerate() {
        if let Some(key) = key(unit) {
            groups.entry(key).or_default()[unit.side].push(index);
        }
    }
    groups.into_values().filter(|[old, new]| !old.is_empty() && !new.is_empty()).collect()
}

/// Units with equal content. Where one build has more copies than the other, those that kept their names
/// pair first, so that an edit which makes one lambda equal to another is still an edit.
fn alike(units: &[Unit]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for [mut old, mut new] in groups(units, |unit| Some(unit.colour)) {
        if old.len() != new.len() {
            old.retain(|&before| {
                let same = new.iter().position(|&after| units[after].name == units[before].name);
                same.map(|at| pairs.push((before, new.remove(at)))).is_none()
            });
        }
        pairs.extend(old.into_iter().zip(new));
    }
    pairs
}

/// The likeliest pairs among units that differ: methods first, since the classes that wrap them then follow.
fn guesses(units: &[Unit]) -> Vec<(usize, usize)> {
    let tier = |methods: bool, by_name: bool| -> Vec<(usize, usize)> {
        let key = |unit: &Unit| {
            let wanted = matches!(unit.item, Item::Method(_)) == methods;
            wanted.then(|| (unit.stem, by_name.then(|| unit.name.clone())))
        };
        let even = groups(units, key).into_iter().filter(|[old, new]| old.len() == new.len());
        even.flat_map(|[old, new]| old.into_iter().zip(new)).collect()
    };
    let tiers = [(true, false), (true, true), (false, false), (false, true)].into_iter();
    tiers.map(|(methods, by_name)| tier(methods, by_name)).find(|pairs| !pairs.is_empty()).unwrap_or_default()
}

/// The units that a method makes or calls at the same spot in both builds, with all else in it equal name for name,
/// and so on through their own methods. They kept their numbers, even if an edit has made one look like another.
fn anchored(units: &[Unit], sides: &[Symbols; 2]) -> Vec<(usize, usize)> {
    let program = &sides[1].apk.program;
    let mut by_name: FxHashMap<_, _> = (groups(units, |unit| Some((unit.name.clone(), unit.stem)))
        .into_iter())
    .map(|[old, new]| (&*units[new[0]].name, (old[0], new[0])))
    .collect();
    let outer = |name: &&str| program.class(&format!("{};", name.split(['$', ';']).next()?));
    let outers = by_name.keys().filter_map(outer).unique_by(|class| &class.name);
    let is_named =
        |&method: &MethodId| !is_positional_method(&program.member(method).name, program.flags(method));
    let mut methods = outers.flat_map(Class::methods).filter(is_named).collect_vec();
    let mut pairs = Vec::new();
    while !methods.is_empty() {
        let names: Vec<_> =
            methods.par_iter().filter_map(|&method| used_alike(sides, method)).flatten().collect();
        let found = names.iter().filter_map(|name| by_name.remove(&**name)).collect_vec();
        methods = found.iter().flat_map(|&(_, new)| &units[new].bodies).map(|&(method, _)| method).collect();
        pairs.extend(found);
    }
    pairs.sort_unstable();
    pairs
}

/// The numbered classes and methods that a method uses, if its code is equal name for name in both builds.
fn used_alike([old, new]: &[Symbols; 2], method: MethodId) -> Option<Vec<String>> {
    let (member, body) = (new.apk.program.member(method), new.body(method)?);
    let name = |op: &Op| match *op {
        Op::New(class) if is_positional_class(class) => Some(class.to_owned()),
        Op::Call(_, call) if call.name.contains("lambda") => Some(call.to_string()),
        _ => None,
    };
    let used = body.code.iter().filter_map(|instruction| name(&instruction.op)).collect_vec();
    used.first()?;
    let before = old.body(old.apk.program.declared(&member.class, &member.name, &member.signature)?)?;
    (old.form(&before) == new.form(&body)).then_some(used)
}

/// The stand-ins that [`pair`] chose, beside those that it wrote into the symbols.
#[derive(Default)]
pub(super) struct Pairs<'p> {
    /// For a new class, the old one.
    pub classes: BTreeMap<&'p str, &'p Class>,
    /// For a new method, the old one.
    pub methods: BTreeMap<MethodId, MethodId>,
}

/// Gives each pair of units one stand-in for its two names. Copies of one content share a stand-in too.
pub(super) fn pair<'p>(sides: &mut [Symbols<'p>; 2], scope: &Scope) -> Pairs<'p> {
    let (mut open, more) = rayon::join(|| units(0, &sides[0], scope), || units(1, &sides[1], scope));
    open.extend(more);
    open.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
    let mut pairs = Pairs::default();
    let mut anchors = anchored(&open, sides);
    for round in 0usize.. {
        let mut found = std::mem::take(&mut anchors);
        let mut is_exact = false;
        if found.is_empty() {
            refine(&mut open, sides);
            found = alike(&open);
            is_exact = !found.is_empty();
        }
        if found.is_empty() {
            found = guesses(&open);
        }
        if found.is_empty() {
            break;
        }
        let mut settled = vec![false; open.len()];
        for (before, after) in found {
            let colour = token((round, if is_exact { open[after].colour } else { after as Token }));
            for index in [before, after] {
                open[index].colour = colour;
                open[index].record_colour(sides);
                settled[index] = true;
            }
            match (open[before].item, open[after].item) {
                (Item::Class(old), Item::Class(new)) => drop(pairs.classes.insert(&new.name, old)),
                (Item::Method(old), Item::Method(new)) => drop(pairs.methods.insert(new, old)),
                _ => {}
            }
        }
        let mut settled = settled.into_iter();
        open.retain(|_| settled.next() == Some(false));
    }
    pairs
}
