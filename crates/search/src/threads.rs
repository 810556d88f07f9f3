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

    /// Applies `work` to each item, on all the threads.
    pub fn each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let shares = self.threads > 1 && items.len() > 1;
        match shares.then(|| self.pool.get_or_init(|| Pool::new(self.threads))) {
            Some(Some(pool)) => pool.install(|| each(true, items, |_, item| work(item))),
            _ => items.iter_mut().for_each(work),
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

        pub fn install<R>(&self, _work: impl FnOnce() -> R) -> R {
            match *self {}
        }
    }
}
