//! What a check found out about symmetry, in the script's own words.

use std::fmt;

use itertools::Itertools;

/// Values that can be permuted in any way, in the process and in its specification alike.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymmetricSet {
    /// The values as the script writes them, ascending.
    pub values: Vec<String>,
    /// The fields in which they are permuted, such as "field 1 of push", if they are integers. The constructors of a
    /// datatype are permuted everywhere, and have none.
    pub fields: Vec<String>,
}

impl fmt::Display for SymmetricSet {
    /// `{T1, T2}`, or `{1..8} as in field 2 of getTop`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<i64> = self.values.iter().filter_map(|value| value.parse().ok()).collect();
        match numbers[..] {
            [first, _, .., last] if last.abs_diff(first) + 1 == numbers.len() as u64 => {
                write!(f, "{{{first}..{last}}}")
            }
            _ => write!(f, "{{{}}}", self.values.iter().format(", ")),
        }?;
        self.fields.first().map_or(Ok(()), |field| write!(f, " as in {field}"))
    }
}

/// The symmetry of one check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetry {
    /// The sets that the deciding search used.
    pub sets: Vec<SymmetricSet>,
    /// Why a symmetry that was asked for was not used, in words for people. The script asks with
    /// `:[symmetry reduce]`, and the options with [`Reduce::Symmetry`](super::Reduce::Symmetry).
    pub obstacles: Vec<String>,
}
