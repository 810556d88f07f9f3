//! The memory of a hash table: zeroed cache lines, on huge pages when there are enough of them, and the
//! processor's means of fetching and comparing a line at a time, and of packing bytes.
#![allow(unsafe_code, reason = "casts of memory, prefetch and vector instructions have no safe form")]

use bytemuck::{Pod, Zeroable};

use crate::monitor::Stop;

/// Words in a [`Line`].
pub const LINE_WORDS: usize = 8;
#[cfg(feature = "os")]
pub const HUGE_PAGE: usize = 2 << 20;
/// A block of fewer lines lies on the heap.
#[cfg(feature = "os")]
const LEAST_MAPPED: usize = HUGE_PAGE / 2 / size_of::<Line>();

/// One cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub(crate) [u64; LINE_WORDS]);

// SAFETY: a line is an array of integers, and its alignment equals its size, so it has no padding.
unsafe impl Zeroable for Line {}
// SAFETY: as for `Zeroable`.
unsafe impl Pod for Line {}

pub enum Block {
    Heap(Vec<Line>),
    /// A mapping, and the part of it that is aligned to huge pages.
    #[cfg(feature = "os")]
    Mapped(memmap2::MmapMut, std::ops::Range<usize>),
}

impl Block {
    /// The size of a block that is asked to have so many lines.
    pub fn bytes(lines: usize) -> usize {
        #[cfg(feature = "os")]
        if lines >= LEAST_MAPPED {
            return (lines * size_of::<Line>()).next_multiple_of(HUGE_PAGE);
        }
        lines * size_of::<Line>()
    }

    /// At least `lines` zeroed lines.
    pub fn new(lines: usize) -> Result<Self, Stop> {
        #[cfg(feature = "os")]
        if lines >= LEAST_MAPPED {
            return Self::mapped(Self::bytes(lines));
        }
        let mut block = Vec::new();
        block.try_reserve_exact(lines).map_err(|_| Stop::out_of_memory())?;
        block.resize(lines, Line::zeroed());
        Ok(Self::Heap(block))
    }

    #[cfg(feature = "os")]
    fn mapped(bytes: usize) -> Result<Self, Stop> {
        let map = memmap2::MmapMut::map_anon(bytes + HUGE_PAGE).map_err(|_| Stop::out_of_memory())?;
        let start = map.as_ptr().align_offset(HUGE_PAGE);
        // Huge pages only make the table faster, so a refusal does not matter.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, start, bytes);
        Ok(Self::Mapped(map, start..start + bytes))
    }

    #[inline(always)]
    pub fn lines(&self) -> &[Line] {
        match self {
            Self::Heap(lines) => lines,
            #[cfg(feature = "os")]
            Self::Mapped(map, aligned) => bytemuck::cast_slice(&map[aligned.clone()]),
        }
    }

    #[inline(always)]
    pub fn lines_mut(&mut self) -> &mut [Line] {
        match self {
            Self::Heap(lines) => lines,
            #[cfg(feature = "os")]
            Self::Mapped(map, aligned) => bytemuck::cast_slice_mut(&mut map[aligned.clone()]),
        }
    }
}

/// Starts loading `items[index]`, if there is one.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on memory, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}

/// A way to compare all the words of a line at once, or all the bytes of a word.
pub trait Comparer: Copy {
    /// Bit `i` is set when word `i`, under `mask`, equals `wanted`.
    fn matches(self, line: &Line, mask: u64, wanted: u64) -> u32;

    /// A bit for each byte of a word that is not zero, and those bytes moved together at the low end.
    fn pack(self, word: u64) -> (u8, u64);

    /// Undoes [`Self::pack`]. Any further bytes in `packed` are ignored.
    fn unpack(self, places: u8, packed: u64) -> u64;
}

#[derive(Clone, Copy)]
struct Portable;

impl Comparer for Portable {
    #[inline(always)]
    fn matches(self, line: &Line, mask: u64, wanted: u64) -> u32 {
        (0..LINE_WORDS).fold(0, |bits, i| bits | u32::from(line.0[i] & mask == wanted) << i)
    }

    #[inline(always)]
    fn pack(self, word: u64) -> (u8, u64) {
        word.to_be_bytes().into_iter().fold((0, 0), |(places, packed), byte| {
            let is_kept = u8::from(byte != 0);
            (places << 1 | is_kept, packed << (8 * is_kept) | u64::from(byte))
        })
    }

    #[inline(always)]
    fn unpack(self, mut places: u8, mut packed: u64) -> u64 {
        let mut word = 0;
        while places != 0 {
            word |= (packed & 0xFF) << (8 * places.trailing_zeros());
            (places, packed) = (places & (places - 1), packed >> 8);
        }
        word
    }
}

/// Work to be compiled once for each [`Comparer`]. `run` must be inlined for that to pay.
pub trait Job {
    /// What the job gives.
    type Output;

    /// Does the work, comparing words with this comparer.
    fn run(self, comparer: impl Comparer) -> Self::Output;
}

/// Runs a job with the best comparer and instructions that this processor has.
#[inline(always)]
pub fn dispatch<J: Job>(job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_supported() {
        // SAFETY: the processor has every feature that `run` enables.
        return unsafe { avx2::run(job) };
    }
    job.run(Portable)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Comparer, Job, Line};

    /// Made only by [`run`], so holding one shows that the processor has AVX2 and BMI2.
    #[derive(Clone, Copy)]
    struct Avx2;

    /// The lowest bit of each byte.
    const LOW_BITS: u64 = u64::MAX / 0xFF;

    #[inline(always)]
    pub fn is_supported() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn run<J: Job>(job: J) -> J::Output {
        job.run(Avx2)
    }

    impl Comparer for Avx2 {
        #[inline(always)]
        fn matches(self, line: &Line, mask: u64, wanted: u64) -> u32 {
            let [low, high]: [__m256i; 2] = bytemuck::cast(*line);
            let wanted: __m256i = bytemuck::cast([wanted; 4]);
            let mask: __m256i = bytemuck::cast([mask; 4]);
            // SAFETY: `self` shows that the processor has AVX2, and these touch no memory.
            unsafe {
                let low = _mm256_castsi256_pd(_mm256_cmpeq_epi64(_mm256_and_si256(low, mask), wanted));
                let high = _mm256_castsi256_pd(_mm256_cmpeq_epi64(_mm256_and_si256(high, mask), wanted));
                (_mm256_movemask_pd(low) | _mm256_movemask_pd(high) << 4) as u32
            }
        }

        #[inline(always)]
        fn pack(self, word: u64) -> (u8, u64) {
            // The sum carries into the top bit of each byte that has one of its other bits set.
            let kept = (((word & (0x7F * LOW_BITS)) + 0x7F * LOW_BITS) | word) >> 7 & LOW_BITS;
            // SAFETY: `self` shows that the processor has BMI2, and these touch no memory.
            unsafe { (_pext_u64(kept, LOW_BITS) as u8, _pext_u64(word, kept * 0xFF)) }
        }

        #[inline(always)]
        fn unpack(self, places: u8, packed: u64) -> u64 {
            // SAFETY: as for `pack`.
            unsafe { _pdep_u64(packed, _pdep_u64(places.into(), LOW_BITS) * 0xFF) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct PackEveryPattern;

    impl Job for PackEveryPattern {
        type Output = ();

        fn run(self, comparer: impl Comparer) {
            for places in 0..=u8::MAX {
                let values = [0x80, 1, 0xFF, 0x7F, 0x10, 0x81, 2, 0xFE];
                let bytes: [u8; 8] = std::array::from_fn(|at| values[at] * (places >> at & 1));
                let packed = |filler| {
                    let mut kept = bytes.into_iter().filter(|&byte| byte != 0);
                    u64::from_le_bytes(std::array::from_fn(|_| kept.next().unwrap_or(filler)))
                };
                assert_eq!(comparer.pack(u64::from_le_bytes(bytes)), (places, packed(0)));
                assert_eq!(comparer.unpack(places, packed(0xAA)), u64::from_le_bytes(bytes));
            }
        }
    }

    #[test]
    fn every_processor_packs_the_bytes_that_are_not_zero() {
        PackEveryPattern.run(Portable);
        dispatch(PackEveryPattern);
    }
}
