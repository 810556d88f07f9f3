//! The threads of a search. Without the feature `os`, all work is done on the caller's thread.

pub use self::system::{Pool, available_threads};

/// Applies `work` to each item and its index. If `parallel`, the threads of the installed pool share them.
pub fn each<T: Send>(parallel: bool, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    match parallel {
        #[cfg(feature = "os")]
        true => {
            use rayon::prelude::*;
            items.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, item)| work(index, item));
        }
        _ => items.iter_mut().enumerate().for_each(|(index, item)| work(index, item)),
    }
}

/// Applies `work` to each item. Within [`Team::run`], the team's threads share them.
pub fn share<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync) {
    each(items.len() > 1 && Pool::installed_threads() > 1, items, |_, item| work(item));
}

/// Threads for work outside a search. They are started when they are first needed.
#[derive(Default)]
pub struct Team {
    threads: usize,
    pool: std::sync::OnceLock<Option<Pool>>,
}

impl Team {
    /// Changes the number of threads. With fewer than two, all work is done on the caller's.
    pub fn resize(&mut self, threads: usize) {
        if threads != self.threads {
            *self = Self { threads, ..Self::default() };
        }
    }

    /// How many threads share the work.
    pub fn threads(&self) -> usize {
        self.threads.max(1)
    }

    /// How many threads [`share`] would use here.
    pub fn sharing_threads() -> usize {
        Pool::installed_threads()
    }

    /// Applies `work` to each item, on all the threads.
    pub fn each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        self.run(items.len() > 1, || share(items, &work));
    }

    /// Does some work, in which [`share`] uses all the threads if the work `is_large`.
    pub fn run<R: Send>(&self, is_large: bool, work: impl FnOnce() -> R + Send) -> R {
        match (is_large && self.threads > 1).then(|| self.pool.get_or_init(|| Pool::new(self.threads))) {
            Some(Some(pool)) => pool.install(work),
            _ => work(),
        }
    }
}

#[cfg(feature = "os")]
mod system {
    /// How many threads can run at once.
    pub fn available_threads() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    pub struct Pool(rayon::ThreadPool);

    impl Pool {
        pub fn new(threads: usize) -> Option<Self> {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok().map(Self)
        }

        pub fn installed_threads() -> usize {
            rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
        }

        pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
            self.0.install(work)
        }
    }
}

#[cfg(not(feature = "os"))]
mod system {
    /// How many threads can run at once.
    pub fn available_threads() -> usize {
        1
    }

    pub enum Pool {}

    impl Pool {
        pub fn new(_threads: usize) -> Option<Self> {
            None
        }

        pub fn installed_threads() -> usize {
            1
        }

        pub fn install<R>(&self, _work: impl FnOnce() -> R) -> R {
            match *self {}
        }
    }
}
