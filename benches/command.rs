//! The command as a whole process. The targets: under 5 ms for one assertion, and under 1 s for 1,000 scripts.
#![allow(missing_docs)]

use std::fs;
use std::path::Path;
use std::process::Command;

use criterion::{Criterion, criterion_group, criterion_main};

/// A script with one assertion that passes and, for an odd `n`, one that fails.
fn script(n: usize) -> String {
    let (top, echo) = (n % 5 + 1, n % 2);
    format!(
        "channel a, b : {{0..{top}}}\nP = a?x -> b!x -> P\nQ = b?x -> Q\n\
         assert P [| {{| b |}} |] Q :[deadlock free]\nassert P [T= a.0 -> b.{echo} -> STOP\n"
    )
}

fn check(path: &Path) -> Option<i32> {
    Command::new(env!("CARGO_BIN_EXE_aeting-check")).arg(path).output().unwrap().status.code()
}

fn whole_process(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (one, many) = (folder.path().join("one.csp"), folder.path().join("many"));
    fs::write(&one, "assert STOP [T= STOP").unwrap();
    fs::create_dir(&many).unwrap();
    (0..1000).for_each(|n| fs::write(many.join(format!("{n}.csp")), script(n)).unwrap());

    let mut group = criterion.benchmark_group("command");
    group.sample_size(10);
    group.bench_function("one assertion", |bencher| bencher.iter(|| assert_eq!(check(&one), Some(0))));
    group.bench_function("1,000 scripts", |bencher| bencher.iter(|| assert_eq!(check(&many), Some(1))));
}

criterion_group!(benches, whole_process);
criterion_main!(benches);
