//! Builds the tables of a [`Masked`] generator.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::add;
use super::masked::{BLOCK_WORDS, Lookup, MAX_WORDS, Masked, NO_FIELD};
use super::sides::{cleared, offers, sides_of, steps};
use crate::compile::{Layout, Network, Part, Rule};
use crate::search::Any;
use crate::tuning::{EVEN_LOOKUPS, MAX_MENUS};

const MAX_LANES: usize = MAX_WORDS * 64;
/// Rules are worth a look up to this many, since those that can never be taken get no lane.
const MAX_RULES: usize = 4 * MAX_LANES;

/// One of the targets that a side can have: the first, the second and so on.
struct Choice {
    field: usize,
    /// Its step, if that is the same from every value.
    step: Option<i32>,
    lanes: Vec<usize>,
    /// What its lookups add to the menu.
    slot: u32,
}

/// What the values of one field can do.
#[derive(Default)]
struct FieldChoices {
    choices: Range<usize>,
    /// The different lists of choices that its values have.
    menus: IndexSet<Vec<usize>, FxBuildHasher>,
    /// The menu of each value, and the steps of all their choices, end to end.
    values: Vec<u32>,
    steps: Vec<i32>,
}

/// The parts of a side, and its choices.
type Side<'a> = (&'a [Part], SmallVec<[usize; 2]>);

struct Builder<'a> {
    network: &'a Network,
    layout: &'a Layout,
    /// Each side, filed under its first part.
    sides: FxHashMap<Part, Vec<Side<'a>>>,
    choices: Vec<Choice>,
    masked: Masked,
}

impl Masked {
    /// The generator of the rules that `keep` accepts, if masks suit the network.
    pub(super) fn new(network: &Network, layout: &Layout, keep: &dyn Fn(usize) -> bool) -> Option<Self> {
        let rules: Vec<_> = (0..network.rules.len()).filter(|&rule| keep(rule)).take(MAX_RULES + 1).collect();
        let complete = layout.groups.iter().all(|group| !group.extent.growing);
        if !complete || rules.len() > MAX_RULES || !(2..=usize::from(NO_FIELD)).contains(&layout.groups.len())
        {
            return None;
        }
        let masked = Self { slots: vec![0], steps: vec![0], ..Self::default() };
        let mut builder =
            Builder { network, layout, sides: FxHashMap::default(), choices: Vec::new(), masked };
        for (_, side) in rules.iter().flat_map(|&rule| sides_of(&network.rules[rule], layout)).unique() {
            builder.sides.entry(side[0]).or_default().push((side, SmallVec::new()));
        }
        let by_field: Vec<_> =
            (0..layout.groups.len()).map(|field| builder.field_choices(field)).collect::<Option<_>>()?;
        let lanes = builder.lanes(&rules)?;
        if by_field.iter().map(|of_field| of_field.menus.len()).sum::<usize>() > MAX_MENUS {
            return None;
        }
        builder.masked.menus = vec![Vec::new(); lanes.len().div_ceil(64 * BLOCK_WORDS)];
        let mut menus = 0;
        for (field, of_field) in by_field.iter().enumerate() {
            builder.add_menus(of_field, lanes.len());
            builder.add_rows(field, of_field, menus);
            menus += of_field.menus.len() as u32;
        }
        builder.add_lanes(&lanes);
        Some(builder.masked)
    }
}

impl Builder<'_> {
    fn field_choices(&mut self, field: usize) -> Option<FieldChoices> {
        let (mut of_field, mut menu, first) = (FieldChoices::default(), Vec::new(), self.choices.len());
        for value in 0..self.layout.groups[field].extent.values {
            menu.clear();
            for (part, same) in offers(self.network, self.layout, field, value) {
                for (side, choices) in self.sides.get_mut(&part).into_iter().flatten() {
                    for (nth, step) in
                        steps(self.network, self.layout, value, side, same).into_iter().enumerate()
                    {
                        if nth == choices.len() {
                            choices.push(self.choices.len());
                            self.choices.push(Choice { field, step: Some(step), lanes: Vec::new(), slot: 0 });
                        }
                        self.choices[choices[nth]].step.take_if(|usual| *usual != step);
                        menu.push(choices[nth]);
                        of_field.steps.push(step);
                    }
                }
            }
            let known = of_field.menus.get_index_of(&menu);
            of_field.values.push(known.unwrap_or_else(|| of_field.menus.insert_full(menu.clone()).0) as u32);
            if self.choices.len() - first > MAX_RULES
                || of_field.menus.len() > MAX_MENUS
                || of_field.steps.len() >= 1 << 24
            {
                return None;
            }
        }
        Some(FieldChoices { choices: first..self.choices.len(), ..of_field })
    }

    /// The rule and the choices of each lane, unless there are too many.
    fn lanes(&mut self, rules: &[usize]) -> Option<Vec<(usize, Vec<usize>)>> {
        let mut lanes = Vec::new();
        for &rule in rules {
            let choices = |(_, side): (usize, &[Part])| {
                self.sides[&side[0]]
                    .iter()
                    .find(|known| known.0 == side)
                    .map(|known| known.1.clone())
                    .unwrap_or_default()
            };
            for lane in
                sides_of(&self.network.rules[rule], self.layout).map(choices).multi_cartesian_product()
            {
                if lanes.len() == MAX_LANES {
                    return None;
                }
                lane.iter().for_each(|&choice| self.choices[choice].lanes.push(lanes.len()));
                lanes.push((rule, lane));
            }
        }
        Some(lanes)
    }

    fn add_menus(&mut self, of_field: &FieldChoices, lanes: usize) {
        let flip = |mask: &mut [u64; MAX_WORDS], lane: usize| mask[lane / 64] ^= 1 << (lane % 64);
        let mut others = [0; MAX_WORDS];
        let own = self.choices[of_field.choices.clone()].iter().flat_map(|choice| &choice.lanes).copied();
        (0..lanes).chain(own).for_each(|lane| flip(&mut others, lane));
        for menu in &of_field.menus {
            let mut mask = others;
            menu.iter()
                .flat_map(|&choice| &self.choices[choice].lanes)
                .for_each(|&lane| flip(&mut mask, lane));
            self.masked
                .menus
                .iter_mut()
                .zip(mask.as_chunks().0)
                .for_each(|(menus, &block)| menus.push(block));
        }
    }

    /// Keeps the steps that are looked up, of a field whose menus are numbered from `first`.
    fn add_rows(&mut self, field: usize, of_field: &FieldChoices, first: u32) {
        let Masked { slots, steps, fields, .. } = &mut self.masked;
        let looked_up = |choice: &Choice| choice.step.is_none() && !choice.lanes.is_empty();
        for choice in self.choices[of_field.choices.clone()].iter_mut().filter(|choice| looked_up(choice)) {
            choice.slot = (slots.len() as u32).wrapping_sub(first);
            slots.resize(slots.len() + of_field.menus.len(), 0);
        }
        for (number, menu) in (first..).zip(&of_field.menus) {
            let choices = menu.iter().map(|&choice| &self.choices[choice]).filter(|choice| looked_up(choice));
            (0..)
                .zip(choices)
                .for_each(|(slot, choice)| slots[choice.slot.wrapping_add(number) as usize] = slot);
        }
        let mut all = of_field.steps.iter();
        let row = |&menu: &u32| {
            let (start, own) = (steps.len() as u32, of_field.menus[menu as usize].iter().zip(&mut all));
            steps.extend(own.filter(|&(&choice, _)| looked_up(&self.choices[choice])).map(|(_, &step)| step));
            [first + menu, start]
        };
        fields.push((self.layout.groups[field].field, of_field.values.iter().map(row).collect()));
    }

    fn add_lanes(&mut self, lanes: &[(usize, Vec<usize>)]) {
        let (layout, rules, masked) = (self.layout, &self.network.rules, &mut self.masked);
        let clears = lanes.iter().any(|&(rule, _)| !rules[rule].clears.is_empty());
        let lookups =
            |lane: &[usize]| lane.iter().filter(|&&choice| self.choices[choice].step.is_none()).count();
        let most = lanes.iter().map(|(_, lane)| lookups(lane)).max().unwrap_or(0);
        (masked.even, masked.is_uneven) =
            (vec![Vec::new(); most.min(EVEN_LOOKUPS)], clears || most > EVEN_LOOKUPS);
        for (rule, lane) in lanes {
            let (mut lookups, mut sum) = (Vec::new(), vec![0; layout.words]);
            for &Choice { field, step, slot, .. } in lane.iter().map(|&choice| &self.choices[choice]) {
                let place = layout.groups[field].field.place();
                match step {
                    Some(step) => add(Any(layout.words), &mut sum, place, step),
                    None => lookups.push(Lookup { slot, place: place as u16, field: field as u8 }),
                }
            }
            let mut lookups = lookups.into_iter();
            for even in &mut masked.even {
                even.push(lookups.next().unwrap_or(Lookup { slot: 0, place: 0, field: NO_FIELD }));
            }
            masked.odd.push(lookups.collect());
            masked.rules.push(*rule as u32);
            masked.sums.extend(sum);
            if clears {
                masked.kept.extend(kept_bits(&rules[*rule], layout));
            }
        }
    }
}

/// The bits of a state that a rule does not clear.
fn kept_bits(rule: &Rule, layout: &Layout) -> Vec<u64> {
    let mut kept = vec![!0; layout.words];
    cleared(rule, layout).for_each(|field| kept[field.word as usize] &= !(field.mask << field.shift));
    kept
}
