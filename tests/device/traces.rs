//! Coverage from ART method traces, which are built here by the layouts in ART's `trace.h`.

use serde_json::{Value, json};

use crate::bench::{Bench, notes};

const RAN: &str = "org.notes.Lab\texport\t()V\tLab.java\n";
const LISTED: &str = "org.notes.Lab\tindex\t()V\tLab.java\n";
const SUMMARY: &[u8] = b"*version\n3\n*threads\n1\tmain\n*end\n";

fn header(version: u16) -> Vec<u8> {
    [&b"SLOW"[..], &version.to_le_bytes(), &32u16.to_le_bytes(), &[0; 8], &14u16.to_le_bytes(), &[0; 14]]
        .concat()
}

/// An entry into a method, with the thread's clock and the wall's.
fn record(method: u32, micros: u32) -> Vec<u8> {
    [&1u16.to_le_bytes()[..], &method.to_le_bytes(), &[0; 4], &micros.to_le_bytes()].concat()
}

fn counted(text: &str) -> Vec<u8> {
    [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat()
}

fn regular() -> Vec<u8> {
    let text = format!("*version\n3\n*threads\n1\tmain\n*methods\n0x8\t{RAN}0xc\t{LISTED}*end\n");
    [text.into(), header(3), record(8, 900_000), record(8, 250_000), record(4, 950_000)].concat()
}

fn streaming() -> Vec<u8> {
    let end = [&[0, 0, 3][..], &(SUMMARY.len() as u32).to_le_bytes(), SUMMARY].concat();
    [header(0xf3), vec![0, 0, 1], counted(&format!("0x8\t{RAN}")), record(8, 250_000), end].concat()
}

fn blocks() -> Vec<u8> {
    let entries = [&[2, 1, 0, 0, 0, 1, 0, 0][..], &3u32.to_le_bytes(), &[9; 3]].concat();
    [header(0xf5), vec![1; 9], counted(RAN), entries, vec![3], SUMMARY.into()].concat()
}

fn read(trace: &[u8]) -> Value {
    let bench = Bench::new(&[]);
    bench.write("app.trace", trace);
    bench.aeting(&["coverage", "app.trace", "--changes", &notes("changes.json"), "--format", "json"]).json()
}

#[test]
fn each_layout_gives_the_methods_that_ran() {
    for (trace, seconds) in [(regular(), json!(0.25)), (streaming(), json!(0.25)), (blocks(), Value::Null)] {
        let report = read(&trace);
        assert_eq!(report["covered"], json!(["Lorg/notes/Lab;->export()V"]));
        assert_eq!((&report["timeline"][0]["seconds"], &report["notes"]), (&seconds, &json!([])));
    }
}

#[test]
fn a_trace_that_is_cut_short_says_so() {
    for trace in [regular(), streaming(), blocks()] {
        for length in [10, trace.len() - 6] {
            assert!(read(&trace[..length])["notes"][0].as_str().unwrap().contains("cut short"));
        }
    }
}
