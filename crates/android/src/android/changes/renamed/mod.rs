//! Pairs the classes, fields and methods that R8 renamed, in two builds that come without mappings.
//!
//! The pairing is one to one, and gives each pair one stand-in for its two names. A poor pairing hides no edit,
//! since every pair of methods is compared afterwards under those stand-ins, and so is all the code that names it.

mod libraries;
mod matching;
mod units;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::libraries::Libraries;
pub(crate) use self::libraries::library_methods;
use self::units::Item;
use super::symbols::{StandIn, Symbols, token};
use crate::android::dex::{Class, MethodId};

/// What [`pair`] found, beside the stand-ins that it wrote into the symbols.
#[derive(Default)]
pub(super) struct Pairs<'p> {
    /// For a new class, the old one.
    pub classes: FxHashMap<&'p str, &'p Class>,
    /// For a new method, the old one.
    pub methods: FxHashMap<MethodId, MethodId>,
    /// The new methods that a call names directly, so that it does not matter which class R8 has moved them to.
    pub movable: FxHashSet<MethodId>,
    /// The new methods that equal their counterparts in all but casts, registers and the renamed things they name.
    pub same_shape: FxHashSet<MethodId>,
}

pub(super) fn pair<'p>(sides: &mut [Symbols<'p>; 2]) -> Pairs<'p> {
    let [old, new] = &mut *sides;
    let (old, new) = rayon::join(|| units::read(old), || units::read(new));
    let partners = matching::partners([&old.units, &new.units]);
    for (side, (build, symbols)) in [&old, &new].into_iter().zip(sides).enumerate() {
        let stand_in = |unit: usize| match partners[side][unit] {
            Some(partner) => token(("paired", if side == 0 { unit } else { partner })),
            None => token(("unpaired", side, unit)),
        };
        for (index, unit) in build.units.iter().enumerate() {
            if let Item::Class(class) = unit.item {
                symbols.classes.insert(&class.name, stand_in(index));
            }
        }
        for (&member, &unit) in &build.members {
            let is_selector = matches!(build.units[unit].item, Item::Selector(_));
            symbols.members.insert(member, StandIn { token: stand_in(unit), is_selector });
        }
    }

    let mut pairs = Pairs::default();
    for (unit, partner) in new.units.iter().zip(&partners[1]) {
        let Some(before) = partner.map(|partner| &old.units[partner]) else { continue };
        match (before.item, unit.item) {
            (Item::Class(old), Item::Class(new)) => drop(pairs.classes.insert(&new.name, old)),
            (Item::Method(old), Item::Method(new)) => {
                pairs.methods.insert(new, old);
                pairs.movable.extend((before.is_movable && unit.is_movable).then_some(new));
                pairs.same_shape.extend((before.shape == unit.shape).then_some(new));
            }
            _ => {}
        }
    }
    pairs
}
