//! Running as one rank of an MPI job. Every rank runs the whole command, and only the first writes anything.

use std::sync::{Arc, OnceLock};

use crate::limits::Cluster;
use crate::suite::{Status, Suite};

static CLUSTER: OnceLock<Arc<Cluster>> = OnceLock::new();

/// Whether this process writes the results.
pub fn is_first() -> bool {
    CLUSTER.get().is_none_or(|cluster| cluster.rank() == 0)
}

/// Has the ranks share the checks of a suite, if there are several.
pub fn share(suite: &mut Suite) {
    suite.settings.limits.cluster = CLUSTER.get().cloned();
}

/// Runs the command, as a rank if it was started as one.
pub fn run(command: impl FnOnce() -> Status) -> Status {
    #[cfg(feature = "mpi")]
    if job::is_launched() {
        return job::run(command);
    }
    command()
}

#[cfg(feature = "mpi")]
mod job {
    use mpi::Threading;
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, Destination, Source};

    use super::super::console::complain;
    use super::{CLUSTER, Cluster, Status, is_first};
    use crate::limits::Transport;

    /// Whether `mpirun` or `srun` started this process. Starting MPI takes time, so a plain run does not.
    pub fn is_launched() -> bool {
        ["PMIX_RANK", "PMI_RANK"].iter().any(|name| std::env::var_os(name).is_some())
    }

    pub fn run(command: impl FnOnce() -> Status) -> Status {
        let started = mpi::initialize_with_threading(Threading::Serialized);
        let Some((universe, _)) = started.filter(|(_, threading)| *threading >= Threading::Serialized) else {
            return complain(&anyhow::anyhow!("this MPI library cannot be called from threads"));
        };
        let world = universe.world();
        let (rank, ranks) = (world.rank() as usize, world.size() as usize);
        let job = Job { rank, ranks, ranks_on_host: world.split_shared(0).size() as usize };
        if ranks > 1 {
            CLUSTER.get_or_init(|| Cluster::new(job));
        }
        let status = command();
        job.exchange(vec![Vec::new(); ranks]);
        // The launcher ends with the first status that is not zero.
        if is_first() { status } else { Status::Passed }
    }

    #[derive(Clone, Copy)]
    struct Job {
        rank: usize,
        ranks: usize,
        ranks_on_host: usize,
    }

    impl Transport for Job {
        fn rank(&self) -> usize {
            self.rank
        }

        fn ranks(&self) -> usize {
            self.ranks
        }

        fn ranks_on_host(&self) -> usize {
            self.ranks_on_host
        }

        /// A rank sends empty messages only as it leaves. MPI itself ends the job if a rank dies.
        fn exchange(&self, mut messages: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
            let (world, mut received) = (SimpleCommunicator::world(), vec![Vec::new(); self.ranks]);
            received[self.rank] = std::mem::take(&mut messages[self.rank]);
            let others = || (1..self.ranks).map(|step| (self.rank + step) % self.ranks);
            let process = |rank: usize| world.process_at_rank(rank as i32);
            mpi::request::scope(|scope| {
                let send = |rank| process(rank).immediate_send(scope, &messages[rank][..]);
                let sends: Vec<_> = others().map(send).collect();
                others().rev().for_each(|rank| received[rank] = process(rank).receive_vec().0);
                sends.into_iter().for_each(|send| send.wait_without_status());
            });
            if let Some(rank) = received.iter().position(Vec::is_empty)
                && !received.iter().all(Vec::is_empty)
            {
                let status = complain(&anyhow::anyhow!("rank {rank} ended before the others"));
                world.abort(status.exit_code().into());
            }
            received
        }
    }
}
