//! Sorting states, on several threads. Wide states stay where they are, and are sorted a word at a time.

use crate::threads::each;

/// The fewest items that are worth giving a thread.
const PIECE_ITEMS: usize = 1 << 10;
/// No more states than this are quicker to compare whole.
const FEW: usize = 4;
/// States that agree in so many words are compared whole, which bounds the recursion.
const DEEPEST: usize = 16;

/// A wide state that is being sorted.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The word that it is being sorted by.
    key: u64,
    /// Where its first word is.
    pub start: usize,
}

/// Sorts items by a word. The threads of the installed pool share the work, if there are several `threads`.
pub fn sort<T: Send>(threads: usize, items: &mut [T], key: impl Fn(&T) -> u64 + Copy + Sync) {
    if threads < 2 || items.len() < 2 * PIECE_ITEMS {
        return items.sort_unstable_by_key(key);
    }
    let (low, _, high) = items.select_nth_unstable_by_key(items.len() / 2, key);
    each(true, &mut [low, high], |_, half| sort(threads.div_ceil(2), half, key));
}

/// Where each of some wide states starts, from the least state to the greatest.
pub fn order(threads: usize, words: usize, states: &[u64]) -> Vec<Entry> {
    let mut entries: Vec<_> = (0..states.len()).step_by(words).map(|start| Entry { key: 0, start }).collect();
    Ordering { threads, words, states }.sort_from(0, &mut entries);
    entries
}

struct Ordering<'a> {
    threads: usize,
    words: usize,
    states: &'a [u64],
}

impl Ordering<'_> {
    /// Sorts states that agree in the words before this one.
    fn sort_from(&self, word: usize, entries: &mut [Entry]) {
        if entries.len() <= FEW || word == DEEPEST {
            return entries.sort_unstable_by_key(|entry| &self.states[entry.start..][word..self.words]);
        }
        entries.iter_mut().for_each(|entry| entry.key = self.states[entry.start + word]);
        sort(self.threads, entries, |entry| entry.key);
        if word + 1 < self.words {
            self.sort_ties(word + 1, entries);
        }
    }

    /// Sorts each group of states with the same key, from this word on.
    fn sort_ties(&self, word: usize, entries: &mut [Entry]) {
        if self.threads > 1 && entries.len() >= 2 * PIECE_ITEMS {
            let middle = entries[entries.len() / 2].key;
            let (start, end) = (
                entries.partition_point(|it| it.key < middle),
                entries.partition_point(|it| it.key <= middle),
            );
            if end - start < entries.len() {
                let (low, high) = entries.split_at_mut(if start > 0 { start } else { end });
                return each(true, &mut [low, high], |_, half| self.sort_ties(word, half));
            }
        }
        let ties = entries.chunk_by_mut(|a, b| a.key == b.key).filter(|group| group.len() > 1);
        ties.for_each(|group| self.sort_from(word, group));
    }
}
