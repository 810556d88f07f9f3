//! A search gives the same counts, paths and cycles wherever its states are kept.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use aeting_search::monitor::{Limit, Meter, Monitor, Progress, Stop};
use aeting_search::{Any, Cluster, Expansion, Moves, Search, Space, Storage, Transport, Width, hash};

/// A random graph on the numbers below `size`. A state is its number, and then words that follow from that.
#[derive(Clone, Copy, Debug)]
struct Graph {
    seed: u64,
    size: u64,
    words: usize,
    /// If so, most edges lead to one of the next few numbers, so there are many narrow levels.
    is_deep: bool,
    /// Whether only the marked edges are given.
    marked: bool,
    /// Whether the states that are put aside at first can be expanded.
    extended: bool,
}

impl Graph {
    fn new(seed: u64, size: u64, words: usize) -> Self {
        Self { seed, size, words, is_deep: false, marked: false, extended: true }
    }

    fn state(&self, number: u64) -> Vec<u64> {
        let word = |index: u64| hash(&[number / index, index]) >> (number % 64) << (index % 9);
        let first = number << (self.seed % 40) ^ (number & 1) << 63;
        [first].into_iter().chain((1..self.words as u64).map(word)).collect()
    }

    fn is_bad(&self, state: &[u64]) -> bool {
        hash(&[state[0], self.seed]).is_multiple_of(self.size / 4)
    }
}

impl Space for Graph {
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let number = (state[0] << 1 >> 1) >> (self.seed % 40);
        if !self.extended && number % 7 == 3 {
            return Expansion::Pending;
        }
        if self.is_bad(state) {
            return Expansion::Bad;
        }
        for label in 0..3 {
            let random = hash(&[number, self.seed, label]);
            let target = match label {
                _ if !self.is_deep => random % self.size,
                0 => random % (number + 1),
                _ => (number + 1 + random % 8) % self.size,
            };
            // Marked edges that only ascend close no cycle.
            let is_marked = if self.seed.is_multiple_of(2) { target > number } else { target % 5 < 2 };
            if is_marked || !self.marked {
                moves.push(width, label as u32, &self.state(target));
            }
        }
        Expansion::Done
    }
}

type Walk = (Vec<Box<[u64]>>, Vec<u32>);

#[derive(Debug, Default, PartialEq)]
struct Findings {
    /// The states and the transitions after each level, and a digest of the level.
    levels: Vec<(u64, u64, u64)>,
    paths: Vec<Walk>,
    cycles: Vec<Option<(Walk, usize)>>,
}

fn digest<'a>(states: impl Iterator<Item = &'a [u64]>) -> u64 {
    states.map(hash).fold(0, u64::wrapping_add)
}

fn explore(graph: Graph, threads: usize, storage: Storage) -> Result<Findings, Stop> {
    finish(graph, Search::new(&graph.state(0), threads, Meter::default())?.with_storage(storage))
}

fn finish(graph: Graph, mut search: Search) -> Result<Findings, Stop> {
    let (mut findings, mut bad) = (Findings::default(), Vec::new());
    loop {
        let level = digest(search.current().chunks_exact(graph.words));
        search.expand(&Graph { extended: false, ..graph }, None)?;
        let pending = search.take_pending();
        search.expand(&graph, Some(&pending))?;
        bad.extend(search.take_bad(1).chunks_exact(graph.words).map(|state| (state.to_vec(), search.ply())));
        findings.levels.push((search.states(), search.transitions(), level));
        let more = search.advance();
        if !more || search.ply() == 8 {
            let cycle = search.cycle(&Graph { marked: true, ..graph })?;
            findings.cycles.push(cycle.map(|(path, ply)| ((path.states, path.labels), ply)));
        }
        if !more {
            break;
        }
    }
    for (state, ply) in bad {
        let path = search.path(&graph, &state, ply)?;
        findings.paths.push((path.states, path.labels));
    }
    Ok(findings)
}

fn in_memory(graph: Graph) -> Findings {
    explore(graph, 1, Storage::default()).unwrap()
}

fn graphs() -> impl Iterator<Item = Graph> {
    let shapes = [(1, 4_000), (1, 24_000), (2, 2_000), (2, 3_000), (3, 2_000), (5, 900), (9, 700), (17, 300)];
    let deep = [1, 4].map(|words| Graph { is_deep: true, ..Graph::new(3, 1_500, words) });
    (22..).zip(shapes).map(|(seed, (words, size))| Graph::new(seed, size, words)).chain(deep)
}

fn scratch(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn the_search_in_memory_has_the_levels_of_a_naive_search() {
    let mut cycles = HashSet::new();
    // The last is divided among partitions, and its list of states leaves the heap.
    for graph in graphs().chain([Graph::new(4, 60_000, 3)]) {
        let (mut level, mut levels) = (vec![graph.state(0)], Vec::new());
        let (mut seen, mut moves) = (HashSet::from([graph.state(0)]), Moves::default());
        while !level.is_empty() {
            let (states, from, width) = (seen.len() as u64, moves.len(), Any(graph.words));
            level.iter().for_each(|state| _ = graph.expand(width, state, &mut moves));
            levels.push((states, moves.len() as u64, digest(level.iter().map(Vec::as_slice))));
            let targets = moves.targets(width, from).chunks_exact(graph.words).map(<[u64]>::to_vec);
            level = targets.filter(|target| seen.insert(target.clone())).collect();
        }
        let findings = in_memory(graph);
        assert_eq!(findings.levels, levels, "{graph:?}");
        cycles.insert(findings.cycles.last().unwrap().is_some());
    }
    assert_eq!(cycles.len(), 2, "some graphs must have a cycle, and some none");
}

/// The initial state leads twice to each of some states, and they lead only to themselves.
struct Star(Vec<[u64; 2]>);

impl Space for Star {
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        match state {
            [0, 0] => self.0.iter().chain(&self.0).for_each(|target| moves.push(width, 0, target)),
            _ => moves.push(width, 0, state),
        }
        Expansion::Done
    }
}

#[test]
fn wide_states_whose_slots_look_alike_stay_apart() {
    let mut all: Vec<_> = (1..400_000).map(|number| [hash(&[number]), number]).collect();
    let tag = |state: &[u64; 2]| hash(state) >> 32;
    all.sort_by_cached_key(tag);
    let star =
        Star(all.chunk_by(|a, b| tag(a) == tag(b)).filter(|it| it.len() > 1).flatten().copied().collect());
    assert!(star.0.len() > 16);
    let mut search = Search::new(&[0, 0], 1, Meter::default()).unwrap();
    for more in [true, false] {
        search.expand(&star, None).unwrap();
        assert_eq!((search.advance(), search.states()), (more, 1 + star.0.len() as u64));
    }
}

#[test]
fn compact_states_change_nothing_in_memory_or_on_disk() {
    let folder = scratch("compact");
    for graph in graphs() {
        let expected = in_memory(graph);
        for (threads, threshold, on_disk) in
            [(1, 0, false), (1, 700, true), (3, 5_000, true), (2, 90_000, false)]
        {
            let scratch = on_disk.then(|| folder.clone());
            let storage = Storage { threshold: Some(threshold), scratch, ..Storage::default() };
            let findings = explore(graph, threads, storage).unwrap();
            assert!(findings == expected, "{graph:?} with {threads} threads at {threshold} bytes");
        }
    }
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_search_that_is_short_of_room_goes_to_its_scratch_folder_and_stops_if_it_cannot() {
    for graph in [Graph::new(2, 300_000, 1), Graph::new(3, 100_000, 5)] {
        let with = |room: usize, folder: PathBuf| {
            let storage =
                Storage { room: Some(Arc::new(move || room)), scratch: Some(folder), ..Storage::default() };
            explore(graph, 2, storage)
        };
        let missing = scratch("short").join("missing");
        assert!(with(1 << 40, missing.clone()).unwrap() == with(1 << 19, scratch("short")).unwrap());
        assert!(
            matches!(with(1 << 19, missing), Err(Stop::Limit(Limit::Disk, reason)) if reason.contains("missing"))
        );
    }
}

/// Ranks that are threads.
struct Channels {
    rank: usize,
    to: Vec<Sender<Vec<u64>>>,
    from: Mutex<Vec<Receiver<Vec<u64>>>>,
}

impl Transport for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.to.len()
    }

    fn exchange(&self, messages: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
        self.to.iter().zip(messages).for_each(|(to, message)| to.send(message).unwrap());
        self.from.lock().unwrap().iter().map(|from| from.recv().unwrap()).collect()
    }
}

fn on_ranks<T: Send>(ranks: usize, work: impl Fn(&Arc<Cluster>) -> T + Sync) -> Vec<T> {
    let mut to = vec![Vec::new(); ranks];
    let mut link = |sender: usize| {
        let (sending, receiving) = channel();
        to[sender].push(sending);
        receiving
    };
    let from: Vec<Vec<_>> = (0..ranks).map(|_| (0..ranks).map(&mut link).collect()).collect();
    let work = &work;
    std::thread::scope(|scope| {
        let start = |(rank, (to, from))| {
            scope.spawn(move || work(&Cluster::new(Channels { rank, to, from: Mutex::new(from) })))
        };
        let threads: Vec<_> = to.into_iter().zip(from).enumerate().map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn check(
    cluster: &Arc<Cluster>,
    graph: Graph,
    threshold: Option<usize>,
    meter: Meter,
) -> Result<Findings, Stop> {
    let storage = Storage { threshold, ..Storage::default() };
    let mut search = Search::new(&graph.state(0), 1 + cluster.rank() * 4, meter)?.with_storage(storage);
    search.share_with(Some(cluster));
    let findings = finish(graph, search);
    cluster.end_check(findings.as_ref().err());
    findings
}

#[test]
fn every_rank_has_the_findings_of_one_machine() {
    for graph in graphs() {
        let expected = in_memory(graph);
        for (ranks, threshold) in [(2, None), (3, Some(0)), (2, Some(4_000))] {
            let all = on_ranks(ranks, |cluster| check(cluster, graph, threshold, Meter::default()).unwrap());
            assert!(
                all.iter().all(|findings| *findings == expected),
                "{graph:?} on {ranks} at {threshold:?}"
            );
        }
    }
}

struct StopAtPly(u64);

impl Monitor for StopAtPly {
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop> {
        match progress {
            Progress::Searching { ply, .. } if ply >= self.0 => Err(Stop::out_of_memory()),
            _ => Ok(()),
        }
    }
}

#[test]
fn a_rank_that_stops_stops_the_others_and_the_next_check_goes_on() {
    let graph = Graph::new(2, 3_000, 1);
    let all = on_ranks(3, |cluster| {
        let meter = Meter::new(Arc::new(StopAtPly(if cluster.rank() == 2 { 7 } else { u64::MAX })));
        (check(cluster, graph, Some(100), meter), check(cluster, graph, Some(100), Meter::default()))
    });
    assert_eq!(all[0].0, Err(Stop::Limit(Limit::Rank, format!("rank 2: {}", Stop::out_of_memory()))));
    assert!(all.iter().all(|(first, next)| first.is_err() && *next == Ok(in_memory(graph))));
}

#[test]
fn ranks_with_different_spaces_reach_no_answer() {
    let graph = |cluster: &Cluster| Graph::new(2 + cluster.rank() as u64, 3_000, 1);
    for outcome in on_ranks(2, |cluster| check(cluster, graph(cluster), Some(100), Meter::default())) {
        assert!(matches!(outcome, Err(Stop::Limit(Limit::Rank, reason)) if reason.contains("same check")));
    }
}
