//! The number of words in a state, as a type, so that the hot loops are compiled for the common widths.

/// How many 64-bit words a state has.
pub trait Width: Copy + Send + Sync {
    /// Whether a state is so small that copying it beats a branch, and it is stored in the hash table itself.
    const NARROW: bool;

    /// The words in one state.
    fn words(self) -> usize;

    /// One word of a state.
    #[inline(always)]
    fn get(self, state: &[u64], word: u32) -> u64 {
        state[if Self::NARROW { word as usize & (self.words() - 1) } else { word as usize }]
    }

    /// Adds to one word of a state. A narrow state is not indexed, so that it can stay in registers.
    #[inline(always)]
    fn add(self, state: &mut [u64], word: u32, amount: u64) {
        if Self::NARROW {
            for (index, own) in (0..).zip(&mut state[..self.words()]) {
                let chosen = self.words() == 1 || index == word;
                *own = own.wrapping_add(amount & u64::from(chosen).wrapping_neg());
            }
        } else {
            state[word as usize] = state[word as usize].wrapping_add(amount);
        }
    }
}

/// One or two words.
#[derive(Clone, Copy)]
pub struct Narrow<const WORDS: usize>;

impl<const WORDS: usize> Width for Narrow<WORDS> {
    const NARROW: bool = true;

    #[inline(always)]
    fn words(self) -> usize {
        WORDS
    }
}

/// Any number of words, known only at run time.
#[derive(Clone, Copy)]
pub struct Any(pub usize);

impl Width for Any {
    const NARROW: bool = false;

    #[inline(always)]
    fn words(self) -> usize {
        self.0
    }
}

/// Evaluates `$body` with `$width` bound to the best [`Width`] for `$words`.
#[macro_export]
macro_rules! with_width {
    ($words:expr, |$width:ident| $body:expr) => {
        match $words {
            1 => {
                let $width = $crate::Narrow::<1>;
                $body
            }
            2 => {
                let $width = $crate::Narrow::<2>;
                $body
            }
            words => {
                let $width = $crate::Any(words);
                $body
            }
        }
    };
}

/// A number of words that is known when compiling. Only this crate's own loops are compiled for each, since the code of
/// a [`Space`](crate::Space) is too large for that.
#[derive(Clone, Copy)]
pub struct Exact<const WORDS: usize>;

impl<const WORDS: usize> Width for Exact<WORDS> {
    const NARROW: bool = false;

    #[inline(always)]
    fn words(self) -> usize {
        WORDS
    }
}

/// The most words for which there is an [`Exact`] width.
pub const EXACT_WORDS: usize = 6;

/// Evaluates `$body` with `$width` bound to the [`Exact`] width for `$words`, or to [`Any`] if there is none.
macro_rules! with_exact_width {
    (@each $($exact:literal)*; $words:expr, |$width:ident| $body:expr) => {
        match $words {
            $($exact => {
                let $width = $crate::width::Exact::<$exact>;
                $body
            })*
            words => {
                let $width = $crate::Any(words);
                $body
            }
        }
    };
    ($words:expr, |$width:ident| $body:expr) => {
        with_exact_width!(@each 1 2 3 4 5 6; $words, |$width| $body)
    };
}
pub(crate) use with_exact_width;

/// Whether two states are equal, found without a branch.
#[inline(always)]
pub fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// Whether the state at the start of `a` comes before the one at the start of `b`.
#[inline(always)]
pub fn less(width: impl Width, a: &[u64], b: &[u64]) -> bool {
    let (a, b) = (&a[..width.words()], &b[..width.words()]);
    match width.words() {
        // A subtraction with borrow has no branch to mispredict.
        ..=EXACT_WORDS => a.iter().zip(b).rfold(false, |borrow, (a, b)| a.borrowing_sub(*b, borrow).1),
        _ => a < b,
    }
}
