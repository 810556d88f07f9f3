//! The way to a state, found by expanding the earlier levels again, so that the search need keep no parents.

use super::cluster::Subject;
use super::found::Reader;
use super::{BATCH, Comparer, Expansion, Job, Moves, Search, Space, Width, dispatch, with_width};
use crate::monitor::Stop;

/// A walk through a space: one more state than it has labels.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The states, from the first to the last.
    pub states: Vec<Box<[u64]>>,
    /// The label of each step.
    pub labels: Vec<u32>,
}

/// One worker's part in looking for a parent.
struct Scan {
    moves: Moves,
    /// The least parent so far, and the label of its move.
    best: Option<(Box<[u64]>, u32)>,
}

impl Scan {
    fn look<W: Width>(&mut self, width: W, space: &impl Space, parents: &[u64], child: &[u64]) {
        let child = &child[..width.words()];
        for batch in parents.chunks(BATCH * width.words()) {
            // Hardly any batch has a parent, and a whole one is expanded far more quickly than its states one by one.
            let is_expanded = dispatch(ExpandAll { width, space, batch, moves: &mut self.moves });
            if !is_expanded || self.moves.iter(width).any(|(_, target)| target == child) {
                self.look_at_each(width, space, batch, child);
            }
        }
    }

    fn look_at_each<W: Width>(&mut self, width: W, space: &impl Space, parents: &[u64], child: &[u64]) {
        for parent in parents.chunks_exact(width.words()) {
            if self.best.as_ref().is_some_and(|(best, _)| **best <= *parent) {
                continue;
            }
            if self.moves.len() > 1 << 8 && !self.moves.may_work(self.moves.len()) {
                return;
            }
            self.moves.set_len(0);
            if space.expand(width, parent, &mut self.moves) == Expansion::Done
                && let Some((label, _)) = self.moves.iter(width).find(|&(_, target)| target == child)
            {
                self.best = Some((parent.into(), label));
            }
        }
    }
}

struct ExpandAll<'a, W, S> {
    width: W,
    space: &'a S,
    batch: &'a [u64],
    moves: &'a mut Moves,
}

impl<W: Width, S: Space> Job for ExpandAll<'_, W, S> {
    type Output = bool;

    #[inline(always)]
    fn run(self, _: impl Comparer) -> bool {
        W::NARROW && self.space.expand_all(self.width, self.batch, self.moves)
    }
}

impl Search {
    /// A shortest path to `state`, which is in level `ply`.
    pub fn path(&mut self, space: &impl Space, state: &[u64], ply: usize) -> Result<Path, Stop> {
        let mut path = Path { states: vec![state.into()], labels: Vec::new() };
        let mut scans: Vec<_> = (0..self.exchange.threads())
            .map(|_| Scan { moves: Moves::metered(&self.meter), best: None })
            .collect();
        let words = self.words;
        self.meter.set_progress(self.progress());
        for earlier in (0..ply).rev() {
            let (level, child) = (self.level(earlier), &path.states[path.labels.len()]);
            self.exchange.share(level.len() / words, self.store.tables.len(), |crew| {
                Reader::new(words, level, crew.len()).for_each(self.store.found.source(), |some| {
                    let each = (some.len() / words).div_ceil(crew.len()) * words;
                    crew.each(&mut scans[..crew.len()], |index, scan| {
                        let parents = some.chunks(each).nth(index).unwrap_or_default();
                        with_width!(words, |width| scan.look(width, space, parents, child));
                    });
                    self.meter.charge(16 * some.len())
                })
            })?;
            scans.iter().try_for_each(|scan| scan.moves.check())?;
            let own = scans.iter_mut().filter_map(|scan| scan.best.take()).min();
            let own = own.map_or(Vec::new(), |(parent, label)| [&parent[..], &[label.into()]].concat());
            let all = self.exchange.ranks.gather(Subject::Parent, own)?;
            let best =
                all.chunks_exact(words + 1).min().expect("a state has a parent in the level before its own");
            let (parent, label) = (best[..words].into(), best[words] as u32);
            path.states.push(parent);
            path.labels.push(label);
        }
        path.states.reverse();
        path.labels.reverse();
        Ok(path)
    }
}
