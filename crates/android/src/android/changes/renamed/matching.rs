//! Matches the units of two builds. Those with a description that is unique in both pair first. Each pair then
//! votes for the units that its two sides name in the same places, which pair and vote in turn. When the votes run
//! out, the next kind of description is tried on the rest.

use std::{
    cmp::Reverse,
    hash::BuildHasher,
    mem::{discriminant, take},
};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::units::Unit;

/// What two units must share in order to pair, the surest first.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// Methods have the same declaration and code, and name the same pairs.
    Code,
    /// Any units have that, and the same owner.
    CodeAndOwner,
    /// Methods have the same code, whatever they name.
    Shape,
    /// They have the same declaration and owner, as an edited method has.
    Declaration,
    /// Several are alike in every way, and pair in order.
    Order,
}

/// How often each kind of evidence is tried. Real apps need a few passes, and this bounds the time for any other.
const PASSES: usize = 12;

struct Matching<'u, 'p> {
    units: [&'u [Unit<'p>]; 2],
    partners: [Vec<Option<usize>>; 2],
    votes: FxHashMap<[usize; 2], u32>,
}

/// For each unit of each build, its partner in the other.
pub(super) fn partners(units: [&[Unit]; 2]) -> [Vec<Option<usize>>; 2] {
    use Evidence::{Code, CodeAndOwner, Declaration, Order, Shape};
    let partners = units.map(|units| vec![None; units.len()]);
    let mut matching = Matching { units, partners, votes: FxHashMap::default() };
    let kinds = [Code, CodeAndOwner, Shape, Declaration, Order];
    for allowed in 1..=kinds.len() {
        for _ in 0..PASSES {
            if !kinds[..allowed].iter().rev().fold(false, |any, &evidence| matching.pair_by(evidence) | any) {
                break;
            }
        }
    }
    matching.partners
}

impl Matching<'_, '_> {
    /// What both builds call a unit, once it is paired.
    fn colour(&self, side: usize, unit: Option<usize>) -> Option<usize> {
        let partner = self.partners[side][unit?]?;
        if side == 0 { unit } else { Some(partner) }
    }

    fn description(&self, side: usize, unit: &Unit, evidence: Evidence) -> Option<u64> {
        let colours = |units: &[Option<usize>]| units.iter().map(|&it| self.colour(side, it)).collect_vec();
        let declaration = || (discriminant(&unit.item), unit.label, colours(&unit.context));
        let owner = self.colour(side, unit.owner);
        Some(match evidence {
            Evidence::Code => FxBuildHasher.hash_one((unit.shape?, declaration(), colours(&unit.uses))),
            Evidence::CodeAndOwner | Evidence::Order => {
                FxBuildHasher.hash_one((unit.shape, declaration(), colours(&unit.uses), owner))
            }
            Evidence::Shape => unit.shape?,
            Evidence::Declaration if unit.owner.is_some() && owner.is_none() => return None,
            Evidence::Declaration => FxBuildHasher.hash_one((declaration(), owner)),
        })
    }

    /// Pairs by one kind of evidence and by the votes that follow, and tells whether that paired anything.
    fn pair_by(&mut self, evidence: Evidence) -> bool {
        let mut groups = FxHashMap::<u64, [Vec<usize>; 2]>::default();
        for side in 0..2 {
            for (index, unit) in self.units[side].iter().enumerate() {
                if self.partners[side][index].is_none()
                    && let Some(description) = self.description(side, unit, evidence)
                {
                    groups.entry(description).or_default()[side].push(index);
                }
            }
        }
        let mut has_paired = false;
        for [old, new] in groups.into_values().sorted() {
            if evidence == Evidence::Order {
                // What one pair names may tell the other copies apart.
                for (old, new) in old.into_iter().zip(new) {
                    has_paired |= self.join([old, new]);
                    self.follow_votes();
                }
            } else if let (&[old], &[new]) = (&old[..], &new[..]) {
                has_paired |= self.join([old, new]);
            }
        }
        self.follow_votes();
        has_paired
    }

    fn follow_votes(&mut self) {
        while !self.votes.is_empty() {
            let rank = |&(pair, votes): &([usize; 2], u32)| {
                let [old, new] = [0, 1].map(|side| &self.units[side][pair[side]]);
                (Reverse(votes), old.shape != new.shape, old.label != new.label, pair)
            };
            let ranked = take(&mut self.votes).into_iter().sorted_by_cached_key(rank);
            ranked.for_each(|(pair, _)| _ = self.join(pair));
        }
    }

    /// Pairs two units of one kind, unless either has a partner, and casts their votes.
    fn join(&mut self, pair: [usize; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| &self.units[side][pair[side]]);
        if !self.are_open(pair) || discriminant(&old.item) != discriminant(&new.item) {
            return false;
        }
        (self.partners[0][pair[0]], self.partners[1][pair[1]]) = (Some(pair[1]), Some(pair[0]));
        let declared = old.context.iter().zip(&new.context).filter(|_| old.label == new.label);
        let used = old.uses.iter().zip(&new.uses).filter(|_| old.shape == new.shape);
        for (old, new) in declared.chain(used) {
            if let Some(named) = old.zip(*new).map(Into::into).filter(|&named| self.are_open(named)) {
                *self.votes.entry(named).or_default() += 1;
            }
        }
        true
    }

    fn are_open(&self, pair: [usize; 2]) -> bool {
        (0..2).all(|side| self.partners[side][pair[side]].is_none())
    }
}
