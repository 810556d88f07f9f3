//! Recent results of an operation on diagrams. A new result takes the place of an old one, so a look-up is one load.

use super::forest::SetId;

const FEWEST_SLOTS: usize = 1 << 4;

/// Three ids, of which the last is never 0.
pub(super) type Key = [u32; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    key: Key,
    result: SetId,
}

pub(super) struct Memo {
    slots: Vec<Slot>,
    stored: usize,
}

impl Memo {
    pub(super) fn new() -> Self {
        Self { slots: vec![Slot::default(); FEWEST_SLOTS], stored: 0 }
    }

    #[inline]
    fn place(&self, [a, b, c]: Key) -> usize {
        let mixed = (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 32) as usize & (self.slots.len() - 1)
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<SetId> {
        let slot = &self.slots[self.place(key)];
        (slot.key == key).then_some(slot.result)
    }

    /// Brings the slots of some keys into the cache together, which is far quicker than one after another.
    #[inline]
    pub(super) fn warm(&self, keys: impl Iterator<Item = Key>) {
        std::hint::black_box(keys.fold(0, |all, key| all ^ self.slots[self.place(key)].result.0));
    }

    pub(super) fn insert(&mut self, key: Key, result: SetId) {
        self.stored += 1;
        if self.stored > self.slots.len() * 2 {
            self.stored = 0;
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.key[2] != 0)
            {
                let place = self.place(slot.key);
                self.slots[place] = slot;
            }
        }
        let place = self.place(key);
        self.slots[place] = Slot { key, result };
    }
}
