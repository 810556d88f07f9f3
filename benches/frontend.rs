//! From text to a typed script.
//!
//! Targets: the smallest script in under 0.5 ms; a navigation model of 2,000 screens and 10,000 links in about
//! 12 ms, and ten times that model in ten times the time.

use std::fmt::Write;

use aeting::types::Script;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

/// A model in the shape that route finding uses, with five links from each screen.
fn navigation(screens: usize) -> String {
    let names: Vec<_> = (0..screens).map(|screen| format!("P{screen}")).collect();
    let mut text =
        format!("datatype Screen = {}\nchannel Found\nchannel trans : Screen.Screen\n", names.join(" | "));
    for (index, name) in names.iter().enumerate() {
        let targets: Vec<_> =
            (1..=5).map(|link| names[(index * 7 + link * link) % screens].as_str()).collect();
        _ = writeln!(
            text,
            "Path({name}) = [] dest : {{{}}} @ trans.{name}.dest -> Path(dest)",
            targets.join(", ")
        );
    }
    text + "Reach(start, end) = let toEnd = {trans.x.end | x <- Screen}
              within Path(start) [| toEnd |] ([] e : toEnd @ e -> Found -> STOP)
            assert Path(P0) [T= Reach(P0, P1)"
}

fn load(criterion: &mut Criterion) {
    let branches: Vec<_> = (0..100_000).map(|event| format!("c.{event} -> P")).collect();
    let events: Vec<_> = (0..100_000).map(|event| format!("c.{event}")).collect();
    let mut group = criterion.benchmark_group("load");
    group.sample_size(20);
    for (name, text) in [
        ("smallest", "channel a\nP = a -> P\nassert P :[deadlock free]".into()),
        ("2000 screens", navigation(2_000)),
        ("20000 screens", navigation(20_000)),
        ("100000 branches", format!("channel c : Int\nP = {}", branches.join(" [] "))),
        ("100000 events", format!("channel c : Int\nassert STOP :[has trace]: <{}>", events.join(", "))),
    ] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| Script::from_text("bench.csp", &text, &[]).expect("the script is well typed"));
        });
    }
}

criterion_group!(benches, load);
criterion_main!(benches);
