//! Large sets of integers. One that reaches the least or the greatest integer stands for an infinite set.

/// Ascending inclusive ranges that neither overlap nor touch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Intervals(Vec<(i64, i64)>);

impl FromIterator<(i64, i64)> for Intervals {
    fn from_iter<I: IntoIterator<Item = (i64, i64)>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|(from, to)| from <= to).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, last| {
            let touches = next.0 <= last.1.saturating_add(1);
            if touches {
                last.1 = last.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }
}

impl Intervals {
    pub fn between(from: i64, to: i64) -> Self {
        Self::from_iter([(from, to)])
    }

    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|&(from, to)| from..=to)
    }

    /// The number of members, or `u64::MAX` if there is no end to them.
    pub fn count(&self) -> u64 {
        let count = |&(from, to): &(i64, i64)| {
            if from < to && (from == i64::MIN || to == i64::MAX) { u64::MAX } else { to.abs_diff(from) + 1 }
        };
        self.0.iter().map(count).fold(0, u64::saturating_add)
    }

    pub fn contains(&self, value: i64) -> bool {
        self.0.get(self.0.partition_point(|&(_, to)| to < value)).is_some_and(|&(from, _)| from <= value)
    }

    pub fn diff(&self, other: &Self) -> Self {
        self.complement().0.into_iter().chain(other.0.iter().copied()).collect::<Self>().complement()
    }

    fn complement(&self) -> Self {
        let starts = [Some(i64::MIN)].into_iter().chain(self.0.iter().map(|&(_, to)| to.checked_add(1)));
        let ends = self.0.iter().map(|&(from, _)| from.checked_sub(1)).chain([Some(i64::MAX)]);
        Self(starts.zip(ends).filter_map(|(from, to)| from.zip(to)).collect())
    }
}
