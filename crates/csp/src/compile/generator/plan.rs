//! Builds the tables of a [`Driven`] generator: first a plan of who drives each rule, and then one row at a time, so that
//! a growing leaf can be followed without starting again.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::driven::{Driven, Entry, Partner, Rest, Row, Table, UNWILLING};
use super::sides::{cleared, offers, sides_of, steps};
use crate::compile::{Layout, LeafId, Network, Part, Rule};
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};
use crate::tuning::{CELLS_PER_TRANSITION, IDLE_FIELDS, SMALL_TABLE, WIDE_CHOICE};

/// What the parts of a rule that lie in one field are asked for. It is filed under the first of them.
struct Use {
    parts: SmallVec<[Part; 2]>,
    role: Role,
}

#[derive(Clone, Copy)]
enum Role {
    /// Entries like this one, each with its own step.
    Drive(Entry),
    Column(u32),
}

/// How to build a row.
#[derive(Default)]
pub(super) struct Plan {
    uses: Vec<Use>,
    filed: FxHashMap<Part, Range<usize>>,
    /// For each table: its number of columns if it is dense, and its longest row.
    dense: Vec<Option<usize>>,
    longest: Vec<usize>,
    /// For each table, its rows and their entries.
    sizes: Vec<(usize, usize)>,
    /// The rules, and the partners that their entries leave to be asked.
    rules: usize,
    partners: usize,
}

/// How a leaf offers one event.
#[derive(Clone, Copy, Default)]
struct Habit {
    /// The share of its states that do.
    frequency: f32,
    /// Whether some state has, or may yet have, several targets for it.
    branches: bool,
}

fn habits(network: &Network, meter: &mut Meter) -> Result<FxHashMap<Part, Habit>, Stop> {
    let (mut habits, mut counts) = (FxHashMap::default(), Vec::<(u32, bool)>::new());
    for (leaf, lts) in network.leaves.iter().enumerate() {
        let (mut seen, mut states) = (Vec::new(), 0);
        for state in lts.states().filter(|&state| lts.is_tabulated(state)) {
            states += 1;
            meter.charge(1 + lts.row(state).len())?;
            for same in lts.row(state).chunk_by(|a, b| a.event == b.event) {
                let event = same[0].event;
                counts.resize(counts.len().max(event.index() + 1), (0, false));
                let (count, branches) = &mut counts[event.index()];
                seen.extend((*count == 0).then_some(event));
                (*count, *branches) = (*count + 1, *branches || same.len() > 1);
            }
        }
        for event in seen {
            let (count, branches) = std::mem::take(&mut counts[event.index()]);
            // A leaf that a switch has not started waits in its first state, so a wide choice there is met very often.
            let waiting = lts.afters(StateId::INITIAL, event).len();
            let frequency = if waiting > WIDE_CHOICE { waiting as f32 } else { count as f32 / states as f32 };
            let habit = Habit { frequency, branches: branches || !lts.is_complete() };
            habits.insert(Part { leaf: LeafId::new(leaf), event }, habit);
        }
    }
    Ok(habits)
}

/// The parts of a rule that lie in one field.
struct Side<'a> {
    table: usize,
    parts: &'a [Part],
    habit: Habit,
    column: u32,
}

/// The sides of a rule, the least often willing first.
fn sides<'a>(rule: &'a Rule, layout: &Layout, habits: &FxHashMap<Part, Habit>) -> SmallVec<[Side<'a>; 2]> {
    let side = |(table, parts)| Side { table, parts, habit: Habit::default(), column: 0 };
    let mut sides: SmallVec<[Side; 2]> = sides_of(rule, layout).map(side).collect();
    if sides.len() > 1 {
        for side in &mut sides {
            let each = || side.parts.iter().map(|part| habits.get(part).copied().unwrap_or_default());
            let frequency = each().map(|habit| habit.frequency).product();
            side.habit = Habit { frequency, branches: each().any(|habit| habit.branches) };
        }
        // A partner with a choice takes the slow path, so it drives unless it is far more often willing.
        let cost = |side: &Side| side.habit.frequency * if side.habit.branches { 0.5 } else { 1.0 };
        sides.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    }
    sides
}

impl Driven {
    /// The generator of the rules that `keep` accepts, with a row for each value whose leaves are tabulated.
    pub(super) fn new(
        network: &Network,
        layout: &Layout,
        keep: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        if layout.groups.len() >= usize::from(u16::MAX) {
            return Err(Stop::too_large(format!(
                "the process has {} components, which is too many",
                network.leaves.len()
            )));
        }
        let fields = || layout.groups.iter().map(|group| group.field);
        let mut generator = Self {
            tables: fields().map(|field| Table { field, rows: Vec::new() }).collect(),
            busy: None,
            places: fields().map(|field| field.place()).chain([0]).collect(),
            entries: Vec::new(),
            cells: vec![0],
            choices: Vec::new(),
            rests: Vec::new(),
            most: 0,
            plan: Plan {
                longest: vec![0; layout.groups.len()],
                sizes: vec![(0, 0); layout.groups.len()],
                ..Plan::default()
            },
        };
        generator.plan(network, layout, keep, meter)?;
        for table in 0..generator.tables.len() {
            let group = &layout.groups[table];
            let (leaves, values) = (&network.leaves[group.leaves.clone()], group.extent.values);
            for value in 0..if let [only] = leaves { only.state_count() } else { values } {
                if leaves.len() > 1 || leaves[0].is_tabulated(StateId::new(value)) {
                    let before = generator.entries.len() + generator.cells.len();
                    generator.add_row(network, layout, table, value)?;
                    meter.charge(8 + generator.entries.len() + generator.cells.len() - before)?;
                }
            }
        }
        let is_busy =
            |&table: &usize| generator.plan.longest[table] > 0 || layout.groups[table].extent.growing;
        let busy: Vec<_> = (0..generator.tables.len()).filter(is_busy).map(|table| table as u16).collect();
        generator.busy = Some(busy).filter(|busy| busy.len() + IDLE_FIELDS <= generator.tables.len());
        Ok(generator)
    }

    fn plan(
        &mut self,
        network: &Network,
        layout: &Layout,
        keep: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let habits = if self.tables.len() > 1 { habits(network, meter)? } else { FxHashMap::default() };
        let (mut columns, mut widths) = (FxHashMap::<&[Part], u32>::default(), vec![0; self.tables.len()]);
        let mut kept = Vec::new();
        for (index, rule) in network.rules.iter().enumerate().filter(|&(index, _)| keep(index)) {
            meter.charge(8 * rule.parts.len())?;
            let mut sides = sides(rule, layout, &habits);
            for side in &mut sides[1..] {
                side.column = *columns.entry(side.parts).or_insert_with(|| {
                    self.plan.file(side.parts, Role::Column(widths[side.table]));
                    widths[side.table] += 1;
                    widths[side.table] - 1
                });
            }
            kept.push((index, sides));
        }
        self.plan.dense =
            (0..widths.len()).map(|table| density(network, layout, table, widths[table] as usize)).collect();
        for (index, sides) in kept {
            meter.charge(8 * sides.len())?;
            self.plan_rule(network, layout, index, &sides);
        }
        self.plan.uses.sort_by_key(|used| used.parts[0]);
        let mut start = 0;
        for same in self.plan.uses.chunk_by(|a, b| a.parts[0] == b.parts[0]) {
            self.plan.filed.insert(same[0].parts[0], start..start + same.len());
            start += same.len();
            meter.charge(8)?;
        }
        Ok(())
    }

    fn plan_rule(&mut self, network: &Network, layout: &Layout, index: usize, sides: &[Side]) {
        let (driver, none) = (&sides[0], self.tables.len() as u16);
        let mut entry =
            Entry { rule: index as u32, step: 0, column: 0, driver: driver.table as u16, partner: none };
        let mut rest = Rest::default();
        for side in &sides[1..] {
            let (table, dense) = (side.table as u16, self.plan.dense[side.table].is_some());
            if entry.partner == none && dense && !side.habit.branches {
                (entry.partner, entry.column) = (table, side.column);
            } else {
                rest.partners.push(Partner { table, dense, column: side.column });
            }
        }
        self.plan.rules += 1;
        self.plan.partners += rest.partners.len();
        for field in cleared(&network.rules[index], layout) {
            match rest.clears.iter_mut().find(|(word, _)| *word == field.word) {
                Some((_, mask)) => *mask |= field.mask << field.shift,
                None => rest.clears.push((field.word, field.mask << field.shift)),
            }
        }
        if !rest.partners.is_empty() || !rest.clears.is_empty() {
            self.rests.resize_with(network.rules.len(), || None);
            self.rests[index] = Some(Box::new(rest));
        }
        self.plan.file(driver.parts, Role::Drive(entry));
    }

    /// Takes in a value whose leaves are tabulated, and have no event that the rules do not know.
    pub(super) fn add_row(
        &mut self,
        network: &Network,
        layout: &Layout,
        table: usize,
        value: usize,
    ) -> Result<(), Stop> {
        let (first, start) = (self.entries.len(), self.cells.len());
        let mut cells = SmallVec::<[(u32, i32); 32]>::new();
        for (part, same) in offers(network, layout, table, value) {
            for used in &self.plan.uses[self.plan.filed.get(&part).cloned().unwrap_or_default()] {
                match (used.role, &steps(network, layout, value, &used.parts, same)[..]) {
                    (_, []) => {}
                    (Role::Drive(entry), steps) => {
                        self.entries.extend(steps.iter().map(|&step| Entry { step, ..entry }))
                    }
                    (Role::Column(column), &[step]) => cells.push((column, step)),
                    (Role::Column(column), steps) => {
                        self.choices.push(steps.into());
                        cells.push((column, UNWILLING + self.choices.len() as i32));
                    }
                }
            }
        }
        if let Some(columns) = self.plan.dense[table] {
            self.cells.resize(start + columns, UNWILLING);
            cells.iter().for_each(|&(column, cell)| self.cells[start + column as usize] = cell);
        } else {
            cells.sort_unstable();
            self.cells.push(cells.len() as i32);
            self.cells.extend(cells.iter().map(|cell| cell.0 as i32).chain(cells.iter().map(|cell| cell.1)));
        }
        if self.cells.len().max(self.entries.len()).max(self.choices.len()) >= 1 << 30 {
            return Err(Stop::too_large("a component has too many transitions to tabulate"));
        }
        let (count, rows) = (self.entries.len() - first, &mut self.tables[table].rows);
        rows.resize(rows.len().max(value + 1), Row::MISSING);
        rows[value] = Row { first: first as u32, count: count as u32, cells: start as u32 };
        self.most += count.saturating_sub(self.plan.longest[table]);
        self.plan.longest[table] = self.plan.longest[table].max(count);
        let (rows, entries) = &mut self.plan.sizes[table];
        (*rows, *entries) = (*rows + 1, *entries + count);
        Ok(())
    }
}

impl Plan {
    /// The entries of a state whose every row is of the mean length.
    pub(super) fn mean_entries(&self) -> usize {
        self.sizes.iter().map(|&(rows, entries)| entries as f64 / rows.max(1) as f64).sum::<f64>() as usize
    }

    pub(super) fn mean_partners(&self) -> usize {
        self.partners / self.rules.max(1)
    }

    fn file(&mut self, parts: &[Part], role: Role) {
        self.uses.push(Use { parts: parts.into(), role });
    }
}

/// The number of columns of a table, if it is to be dense.
fn density(network: &Network, layout: &Layout, table: usize, columns: usize) -> Option<usize> {
    let group = &layout.groups[table];
    let leaves = &network.leaves[group.leaves.clone()];
    let degree: usize = leaves.iter().map(|leaf| leaf.transition_count().div_ceil(leaf.state_count())).sum();
    let small = !group.extent.growing && columns * group.extent.values <= SMALL_TABLE;
    (small || columns <= degree * CELLS_PER_TRANSITION).then_some(columns)
}
