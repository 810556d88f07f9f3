//! A table of packed states, for whatever needs a number for each state.

use crate::ids::StateId;
use crate::search::{Any, Width, hash};

/// How many states are looked for at once, so that their misses of the cache overlap.
const LOOKAHEAD: usize = 32;
const FIRST_SLOTS: usize = 16;

/// Packed states of one width, numbered in order of insertion.
pub(crate) struct Numbering {
    states: Vec<u64>,
    /// A power of two of them, at most three quarters full, and probed in turn from the top bits of a state's tag.
    slots: Vec<Slot>,
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Half of the state's hash, which spares most comparisons and all rehashing. It is 0 in an empty slot.
    tag: u32,
    number: u32,
}

#[inline(always)]
fn tag(state: &[u64]) -> u32 {
    (hash(state) >> 32) as u32 | 1
}

impl Default for Numbering {
    fn default() -> Self {
        Self { states: Vec::new(), slots: vec![Slot::default(); FIRST_SLOTS], len: 0 }
    }
}

impl Numbering {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn state(&self, width: impl Width, id: StateId) -> &[u64] {
        &self.states[id.index() * width.words()..][..width.words()]
    }

    /// The bytes that its table will take at once, if it may have to grow for so many more states.
    pub(crate) fn growth_for(&self, more: usize) -> usize {
        if self.has_room(more) { 0 } else { 2 * size_of_val(&self.slots[..]) }
    }

    #[inline(always)]
    fn has_room(&self, more: usize) -> bool {
        self.len + more <= self.slots.len() / 4 * 3
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot from a tag's home on that is empty, or that has the tag and a number that is `wanted`.
    #[inline(always)]
    fn probe(&self, tag: u32, wanted: impl Fn(StateId) -> bool) -> usize {
        let mut at = self.home(tag);
        loop {
            let slot = self.slots[at];
            if slot.tag == 0 || slot.tag == tag && wanted(StateId(slot.number)) {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn place(&self, width: impl Width, tag: u32, state: &[u64]) -> usize {
        self.probe(tag, |id| self.state(width, id).iter().zip(state).all(|(a, b)| a == b))
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.tag != 0) {
            let at = self.probe(slot.tag, |_| false);
            self.slots[at] = slot;
        }
    }

    pub(crate) fn find(&self, state: &[u64]) -> Option<StateId> {
        self.find_tagged(Any(state.len()), tag(state), state)
    }

    #[inline(always)]
    fn find_tagged(&self, width: impl Width, tag: u32, state: &[u64]) -> Option<StateId> {
        let slot = self.slots[self.place(width, tag, state)];
        (slot.tag != 0).then_some(StateId(slot.number))
    }

    /// A further number for a state, which no lookup gives.
    pub(super) fn alias(&mut self, state: &[u64]) -> StateId {
        self.states.extend_from_slice(state);
        self.len += 1;
        StateId::new(self.len - 1)
    }

    /// The number of a state, which gets the next one if it is new.
    #[inline(always)]
    pub(crate) fn number(&mut self, width: impl Width, state: &[u64]) -> StateId {
        let state = &state[..width.words()];
        self.number_tagged(width, tag(state), state)
    }

    #[inline(always)]
    fn number_tagged(&mut self, width: impl Width, tag: u32, state: &[u64]) -> StateId {
        if !self.has_room(1) {
            self.grow();
        }
        let at = self.place(width, tag, state);
        if self.slots[at].tag == 0 {
            self.slots[at] = Slot { tag, number: self.len as u32 };
            self.states.extend_from_slice(state);
            self.len += 1;
        }
        StateId(self.slots[at].number)
    }

    /// Numbers some states, which lie end to end, in order. It is several times quicker than one by one.
    pub(crate) fn number_all(&mut self, width: impl Width, states: &[u64], mut give: impl FnMut(StateId)) {
        for some in states.chunks(LOOKAHEAD * width.words()) {
            let tags = self.read_ahead(width, some);
            let some = some.chunks_exact(width.words()).zip(tags);
            some.for_each(|(state, tag)| give(self.number_tagged(width, tag, state)));
        }
    }

    /// As [`Self::number_all`], but a state that is new gets no number.
    pub(crate) fn find_all(&self, width: impl Width, states: &[u64], mut give: impl FnMut(Option<StateId>)) {
        for some in states.chunks(LOOKAHEAD * width.words()) {
            let tags = self.read_ahead(width, some);
            some.chunks_exact(width.words())
                .zip(tags)
                .for_each(|(state, tag)| give(self.find_tagged(width, tag, state)));
        }
    }

    /// The tags of a few states. It reads what their lookups will need, only to bring that into the cache.
    #[inline(always)]
    fn read_ahead(&self, width: impl Width, states: &[u64]) -> [u32; LOOKAHEAD] {
        let (words, mut tags, mut read) = (width.words(), [0; LOOKAHEAD], 0);
        tags.iter_mut().zip(states.chunks_exact(words)).for_each(|(own, state)| *own = tag(state));
        for &tag in &tags[..states.len() / words] {
            let slot = self.slots[self.home(tag)];
            let number = std::hint::select_unpredictable(slot.tag == tag, slot.number, 0);
            read ^= self.states.get(number as usize * words).copied().unwrap_or(0);
        }
        std::hint::black_box(read);
        tags
    }
}

/// Numbered states, each with the move that first reached it.
pub(crate) struct SearchTree {
    pub(crate) states: Numbering,
    width: Any,
    /// For each state but the first, the source and the rule of that move.
    origins: Vec<(StateId, u32)>,
}

impl SearchTree {
    pub(crate) fn new(root: &[u64]) -> Self {
        let (mut states, width) = (Numbering::default(), Any(root.len()));
        states.number(width, root);
        Self { states, width, origins: Vec::new() }
    }

    pub(crate) fn state(&self, id: StateId) -> &[u64] {
        self.states.state(self.width, id)
    }

    /// The number of the target of a move.
    pub(crate) fn reach(&mut self, source: StateId, rule: u32, target: &[u64]) -> StateId {
        let id = self.states.number(self.width, target);
        self.origins.extend((id.index() > self.origins.len()).then_some((source, rule)));
        id
    }

    /// The rule and the target of each move from the root to a state.
    pub(crate) fn path_to(&self, mut id: StateId) -> Vec<(u32, StateId)> {
        let mut path = Vec::new();
        while let Some(index) = id.index().checked_sub(1) {
            let (source, rule) = self.origins[index];
            path.push((rule, std::mem::replace(&mut id, source)));
        }
        path.reverse();
        path
    }
}
