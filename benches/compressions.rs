//! Each compression on systems of about a million transitions. The target is about a second each.

use aeting::model::Model;
use aeting::monitor::Meter;
use aeting_csp::lts::{Compression, Lts, compress};
use criterion::{Criterion, SamplingMode, Throughput};
use itertools::iproduct;

const TAU: u32 = 0;
const SIZE: u32 = 1_000_000;

/// Eleven one-place buffers of two values in a chain, with the inner channels hidden.
fn buffers() -> Lts {
    const CELLS: u32 = 11;
    let steps = |state: u32| {
        let unit = |cell: u32| 3u32.pow(cell);
        let held = move |cell: u32| state / unit(cell) % 3;
        let inputs = (1..=2).filter(move |_| held(0) == 0).map(move |value| (1 + value, state + value));
        let moves = (0..CELLS - 1)
            .filter(move |&cell| held(cell) != 0 && held(cell + 1) == 0)
            .map(move |cell| (TAU, state + 2 * held(cell) * unit(cell)));
        let last = held(CELLS - 1);
        let output = (last != 0).then(|| (3 + last, state - last * unit(CELLS - 1)));
        inputs.chain(moves).chain(output).map(move |(event, target)| (state, event, target))
    };
    Lts::from_triples((0..3u32.pow(CELLS)).flat_map(steps))
}

/// One long run, which splits off one state at a time.
fn chain() -> Lts {
    Lts::from_triples((0..SIZE).map(|state| (state, 2, state + 1)))
}

/// A run of τ steps, each with an event of its own: quadratic when saturated.
fn ladder() -> Lts {
    Lts::from_triples((0..SIZE / 2).flat_map(|state| [(state, TAU, state + 1), (state, 2 + state, 0)]))
}

/// A state that can go to every state of a chain.
fn fan() -> Lts {
    Lts::from_triples((1..SIZE / 2).flat_map(|state| [(0, 2, state), (state, 3, state + 1)]))
}

/// Scattered transitions, one in five a τ, which hardly compress.
fn scattered() -> Lts {
    let step = |(state, slot): (u32, u32)| {
        let noise = u64::from(4 * state + slot + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let noise = ((noise ^ noise >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32;
        (state, if noise.is_multiple_of(5) { TAU } else { 2 + slot }, noise / 5 % (SIZE / 4))
    };
    Lts::from_triples(iproduct!(0..SIZE / 4, 0..4).map(step))
}

fn main() {
    use Compression::{
        DelayBisimulation, Diamond, Normal, StrongBisimulation, TauLoopFactor, WeakBisimulation,
    };
    let all = [StrongBisimulation, DelayBisimulation, WeakBisimulation, TauLoopFactor, Diamond, Normal];
    // The normal forms of the last two are far larger than the systems.
    let but_normal = &all[..all.len() - 1];
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, lts, compressions) in [
        ("buffers", buffers(), &all[..]),
        ("chain", chain(), &all),
        ("ladder", ladder(), &all),
        ("fan", fan(), but_normal),
        ("scattered", scattered(), but_normal),
    ] {
        let mut group = criterion.benchmark_group(name);
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(lts.transition_count() as u64));
        for &compression in compressions {
            group.bench_function(format!("{compression:?}"), |bencher| {
                bencher
                    .iter(|| compress(&lts, compression, Model::FailuresDivergences, &mut Meter::default()));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
