//! The number of words in a state, as a type, so that the hot loops are compiled for the common widths.

/// How many 64-bit words a state has.
pub(crate) trait Width: Copy + Send + Sync {
    /// Whether a state is so small that copying it beats a branch, and it is stored in the hash table itself.
    const NARROW: bool;

    fn words(self) -> usize;

    /// The position of a word in a state, which for one word need not be read.
    #[inline(always)]
    fn word(self, index: u32) -> usize {
        if Self::NARROW { index as usize & (self.words() - 1) } else { index as usize }
    }
}

/// One or two words.
#[derive(Clone, Copy)]
pub(crate) struct Narrow<const WORDS: usize>;

impl<const WORDS: usize> Width for Narrow<WORDS> {
    const NARROW: bool = true;

    #[inline(always)]
    fn words(self) -> usize {
        WORDS
    }
}

/// Any number of words, known only at run time.
#[derive(Clone, Copy)]
pub(crate) struct Any(pub(crate) usize);

impl Width for Any {
    const NARROW: bool = false;

    #[inline(always)]
    fn words(self) -> usize {
        self.0
    }
}

/// Evaluates `$body` with `$width` bound to the best [`Width`] for `$words`.
macro_rules! with_width {
    ($words:expr, |$width:ident| $body:expr) => {
        match $words {
            1 => {
                let $width = $crate::search::Narrow::<1>;
                $body
            }
            2 => {
                let $width = $crate::search::Narrow::<2>;
                $body
            }
            words => {
                let $width = $crate::search::Any(words);
                $body
            }
        }
    };
}
pub(crate) use with_width;
