//! An iterator whose items are made on another thread before they are asked for. The items do not depend on that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::monitor::{Monitor, Progress, Stop};

/// The items of an iterator, of which a thread keeps some ready. Dropping it stops and joins that thread.
pub(super) struct Ahead<T> {
    items: Box<dyn Iterator<Item = T>>,
    is_dropped: Arc<AtomicBool>,
}

impl<T: Send + 'static> Ahead<T> {
    /// Starts on the items that `make` gives, and keeps up to `lead` ready. With no lead, or without the feature `os`,
    /// each is made when it is asked for. Work on an item should heed the monitor that `make` is given, which is
    /// `monitor` until the items are no longer wanted.
    pub(super) fn new<I: Iterator<Item = T> + Send + 'static>(
        lead: usize,
        monitor: Arc<dyn Monitor>,
        make: impl FnOnce(Arc<dyn Monitor>) -> I,
    ) -> Self {
        let is_dropped = Arc::<AtomicBool>::default();
        let items = make(Arc::new(UntilDropped { monitor, is_dropped: Arc::clone(&is_dropped) }));
        let items = match lead {
            #[cfg(feature = "os")]
            1.. => system::on_thread(items, lead),
            _ => Box::new(items),
        };
        Self { items, is_dropped }
    }
}

impl<T> Iterator for Ahead<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.items.next()
    }
}

impl<T> Drop for Ahead<T> {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}

struct UntilDropped {
    monitor: Arc<dyn Monitor>,
    is_dropped: Arc<AtomicBool>,
}

impl Monitor for UntilDropped {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        if self.is_dropped.load(Ordering::Relaxed) {
            return Err(Stop::Cancelled("the work is no longer wanted".into()));
        }
        self.monitor.observe(progress)
    }

    fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        self.monitor.reserve(bytes)
    }
}

#[cfg(feature = "os")]
mod system {
    use std::sync::mpsc::{Receiver, channel, sync_channel};
    use std::thread::{Builder, JoinHandle};

    /// The receiver is declared first, so that it is dropped first and the thread does not wait for room.
    struct Received<T> {
        ready: Receiver<T>,
        thread: Joining,
    }

    struct Joining(Option<JoinHandle<()>>);

    pub(super) fn on_thread<I>(items: I, lead: usize) -> Box<dyn Iterator<Item = I::Item>>
    where
        I: Iterator<Item: Send> + Send + 'static,
    {
        // The thread is sent the iterator once it runs, so that nothing is lost if it cannot be started.
        let ((give, given), (send, ready)) = (channel::<I>(), sync_channel(lead - 1));
        let work = move || _ = given.iter().flatten().try_for_each(|item| send.send(item));
        let Ok(thread) = Builder::new().spawn(work) else { return Box::new(items) };
        match give.send(items) {
            Ok(()) => Box::new(Received { ready, thread: Joining(Some(thread)) }),
            Err(unsent) => Box::new(unsent.0),
        }
    }

    impl<T> Iterator for Received<T> {
        type Item = T;

        fn next(&mut self) -> Option<T> {
            let item = self.ready.recv().ok();
            if let Some(Err(panic)) = self.thread.0.take_if(|_| item.is_none()).map(JoinHandle::join) {
                std::panic::resume_unwind(panic);
            }
            item
        }
    }

    impl Drop for Joining {
        fn drop(&mut self) {
            // A panic in an item that was never asked for must not change the outcome.
            drop(self.0.take().map(JoinHandle::join));
        }
    }
}
