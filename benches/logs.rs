//! How fast a logcat streams into coverage. The target is 200 MB/s, on a log that is all probe lines too.

use aeting::device::coverage::{Coverage, Target};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const METHODS: usize = 500;

fn descriptor(number: usize) -> String {
    format!("Lcom/example/shop/Screen{};->onClick{number}(Landroid/view/View;)V", number / 10)
}

/// 200,000 lines, of which one in `spacing` is a probe's.
fn log(spacing: usize) -> String {
    let line = |number: usize| {
        let entry = match number % spacing {
            0 => format!("I AETing  : aeting:hit {}", descriptor(number / spacing % METHODS)),
            _ => format!(
                "D WindowManager: Relayout of Window{{{number:x} u0 com.example.shop/.Home}}, 1080x2400"
            ),
        };
        format!(
            "03-17 16:{:02}:{:02}.{:03}  1702  2395 {entry}\n",
            number / 60_000,
            number / 1000 % 60,
            number % 1000
        )
    };
    (0..200_000).map(line).collect()
}

fn streaming(criterion: &mut Criterion) {
    let target = Target::new("com.example.shop", (0..METHODS).map(descriptor));
    let mut group = criterion.benchmark_group("logcat");
    for (name, log) in [("one probe line in 100", log(100)), ("only probe lines", log(1))] {
        group.throughput(Throughput::BytesDecimal(log.len() as u64));
        group.bench_function(name, |bencher| {
            bencher.iter(|| Coverage::new(&target).read_log(log.as_bytes()).expect("it is a log"));
        });
    }
}

criterion_group!(benches, streaming);
criterion_main!(benches);
