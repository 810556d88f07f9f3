//! Shares the scripts of a suite among threads, and passes on their results in order.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::worker::{Examiner, Finding};
use super::{Case, Printed, Record, Run, Status, Suite};
use crate::clock::Instant;

/// As much stack as a main thread has.
const STACK: usize = 8 << 20;

/// What has just become known of a script.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// It has been loaded, or refused.
    Loaded,
    /// A `print` statement has been run.
    Printed(&'a Printed),
    /// An assertion has been checked.
    Checked(&'a Case),
    /// There is no more to come.
    Finished,
}

/// Holds back what is found of a script until every earlier script is finished.
struct Queue<'a, Listen> {
    suite: &'a Suite,
    listen: Listen,
    waiting: Vec<Vec<Finding>>,
    /// The first script that is not finished.
    head: usize,
    /// Its record so far.
    open: Option<Record>,
    finished: Vec<Record>,
    halted: Arc<AtomicBool>,
}

pub(super) fn run(suite: &Suite, listen: impl FnMut(&Record, Step<'_>) -> bool + Send) -> Run {
    let start = Instant::now();
    let halted = Arc::new(AtomicBool::new(false));
    let mut settings = suite.settings.clone();
    settings.limits.interrupts.push(Arc::clone(&halted));
    let gone = suite.gone();
    let first = gone.len();
    let jobs = suite.jobs();
    let waiting = (0..first + jobs.len()).map(|_| Vec::new()).collect();
    let mut queue = Queue { suite, listen, waiting, head: 0, open: None, finished: Vec::new(), halted };
    for (index, record) in gone.into_iter().enumerate() {
        queue.push(index, Finding::Script(record));
        queue.push(index, Finding::End);
    }
    let queue = Mutex::new(queue);

    let workers = workers(suite);
    let examiner = Examiner::new(suite, &settings, workers > 1);
    let next = AtomicUsize::new(0);
    let work = || {
        while !settings.limits.interrupted() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some((input, point)) = jobs.get(index) else { break };
            let push =
                |finding| queue.lock().unwrap_or_else(PoisonError::into_inner).push(first + index, finding);
            examiner.examine(input, point, &push);
            push(Finding::End);
        }
    };
    thread::scope(|scope| {
        for _ in 1..workers {
            // If no more threads can be had, those that there are do the work.
            let _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        }
        work();
    });

    let records = queue.into_inner().unwrap_or_else(PoisonError::into_inner).finished;
    let fragments = examiner.into_passed_over();
    Run { records, fragments, cut_short: settings.limits.interrupted(), time: start.elapsed() }
}

fn workers(suite: &Suite) -> usize {
    match suite.settings.threads {
        _ if suite.sequential || suite.settings.limits.cluster.is_some() || suite.inputs.len() <= 1 => 1,
        0 => thread::available_parallelism().map_or(1, NonZero::get).min(suite.inputs.len()),
        threads => threads.min(suite.inputs.len()),
    }
}

impl<Listen: FnMut(&Record, Step<'_>) -> bool> Queue<'_, Listen> {
    fn push(&mut self, script: usize, finding: Finding) {
        self.waiting[script].push(finding);
        while let Some(findings) = self.waiting.get_mut(self.head).filter(|findings| !findings.is_empty()) {
            for finding in std::mem::take(findings) {
                self.accept(finding);
            }
        }
    }

    fn accept(&mut self, finding: Finding) {
        self.head += usize::from(matches!(finding, Finding::End));
        if self.halted.load(Ordering::Relaxed) {
            return;
        }
        let (wanted, standing) = match (finding, &mut self.open) {
            (Finding::Script(record), open) => {
                let record = open.insert(record);
                ((self.listen)(record, Step::Loaded), record.load_standing())
            }
            (Finding::Print(printed), Some(record)) => {
                let wanted = (self.listen)(record, Step::Printed(&printed));
                let standing = printed.value.as_ref().map_or_else(Status::from, |_| Status::Passed);
                record.prints.push(printed);
                (wanted, standing)
            }
            (Finding::Case(case), Some(record)) => {
                let (wanted, standing) = ((self.listen)(record, Step::Checked(&case)), case.standing());
                record.cases.push(*case);
                (wanted, standing)
            }
            (Finding::Coverage(coverage), Some(record)) => {
                record.coverage = Some(coverage);
                (true, Status::Passed)
            }
            (_, open) => {
                let has_lost = open.as_ref().is_some_and(Record::has_lost);
                (self.close(), if has_lost { Status::Failed } else { Status::Passed })
            }
        };
        if !wanted || (self.suite.fail_fast && standing >= Status::Failed) {
            self.halted.store(true, Ordering::Relaxed);
            self.close();
        }
    }

    fn close(&mut self) -> bool {
        let Some(record) = self.open.take() else { return true };
        let wanted = (self.listen)(&record, Step::Finished);
        self.finished.push(record);
        wanted
    }
}
