//! Which calls and requests are sure to happen when a callback runs, and which depend on data.
//!
//! One is sure if it lies on every path to a return that the abstract values leave open. A path that ends in an
//! exception does not count, since the test fails then anyway.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Effect, Machine};
use crate::android::dex::MethodId;

/// Stands for the instruction after a return.
pub(super) const EXIT: usize = usize::MAX;

/// What an instruction does each time that it runs.
#[derive(Clone, Copy)]
pub(super) enum Act {
    Call(Context),
    Request(Effect),
}

/// What is sure to happen.
#[derive(Default)]
pub(crate) struct Certain {
    /// Sorted.
    pub methods: Vec<MethodId>,
    /// The requests for other screens and components.
    pub requests: FxHashSet<Effect>,
}

/// The ways between a method's instructions that a run has taken, beside that from each to the next.
#[derive(Default)]
pub(super) struct Jumps(FxHashMap<usize, (Vec<usize>, bool)>);

impl Jumps {
    pub fn note(&mut self, at: usize, targets: &[usize], goes_on: bool) {
        if !targets.is_empty() || !goes_on {
            self.0.insert(at, (targets.to_vec(), goes_on));
        } else {
            self.0.remove(&at);
        }
    }

    fn successors(&self, at: usize) -> impl Iterator<Item = usize> {
        let (targets, goes_on) = self.0.get(&at).map_or((&[][..], at != EXIT), |(all, on)| (all, *on));
        targets.iter().copied().chain(goes_on.then(|| at + 1))
    }

    /// The instructions that can be reached from the first one, without the jump between two of them.
    pub fn reachable(&self, without: Option<(usize, usize)>) -> FxHashSet<usize> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([0]), vec![0]);
        while let Some(at) = pending.pop() {
            pending
                .extend(self.successors(at).filter(|&next| without != Some((at, next)) && seen.insert(next)));
        }
        seen
    }

    /// The instructions on every path from the first one to [`EXIT`].
    pub fn unavoidable(&self) -> FxHashSet<usize> {
        let (mut parents, mut pending) = (FxHashMap::from_iter([(0, None)]), vec![0]);
        while let Some(at) = pending.pop() {
            for next in self.successors(at) {
                parents.entry(next).or_insert_with(|| Some(at).inspect(|_| pending.push(next)));
            }
        }
        let last = parents.contains_key(&EXIT).then_some(EXIT);
        let mut path: Vec<_> = std::iter::successors(last, |at| parents[at]).collect();
        path.reverse();
        // An instruction of one path is on all, unless a detour from an earlier one joins the path after it.
        let places: FxHashMap<_, _> = path.iter().copied().zip(0..).collect();
        let (mut unavoidable, mut seen, mut farthest) = (FxHashSet::default(), FxHashSet::default(), 0);
        for (place, &at) in path.iter().enumerate() {
            unavoidable.extend((farthest <= place).then_some(at));
            pending.extend(self.successors(at));
            while let Some(next) = pending.pop() {
                match places.get(&next) {
                    Some(&joined) => farthest = farthest.max(joined),
                    None if seen.insert(next) => pending.extend(self.successors(next)),
                    None => {}
                }
            }
        }
        unavoidable
    }
}

impl Machine<'_> {
    /// Notes that the current instruction always makes the call that it has just made.
    pub(super) fn note_only_callee(&mut self) {
        self.trace.acts.extend(self.trace.callees.last().map(|&callee| (self.at, Act::Call(callee))));
    }

    pub fn certain(&self, roots: impl IntoIterator<Item = Context>) -> Certain {
        let (mut certain, mut seen) = (Certain::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(roots);
        while let Some(context) = pending.pop() {
            if !seen.insert(context) {
                continue;
            }
            certain.methods.push(self.method(context));
            for &(_, act) in &self.runs[context.0].trace.acts {
                match act {
                    Act::Call(callee) => pending.push(callee),
                    Act::Request(effect) => _ = certain.requests.insert(effect),
                }
            }
        }
        certain.methods.sort_unstable();
        certain.methods.dedup();
        certain
    }
}
