//! Coverage from saved logs, in every format that logcat and Android Studio write.

use std::io::{self, Read};

use aeting::device::coverage::{Coverage, Target};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::bench::{Bench, notes};

/// An entry's second, process, priority, tag and text.
type Entry = (u32, u32, char, &'static str, &'static str);

type Format = fn(Entry) -> String;

const ENTRIES: [Entry; 12] = [
    (1, 70, 'I', "AETing", "aeting:begin test_one[a b]"),
    (1, 70, 'I', "AETing", "aeting:step click (OK)"),
    (2, 55, 'D', "Other", "about aeting:hit La/B;->missed()V"),
    (3, 81, 'I', "AETing", "aeting:hit La/B;-><init>([I)V"),
    (4, 81, 'E', "AndroidRuntime", "FATAL EXCEPTION: main"),
    (4, 81, 'E', "AndroidRuntime", "Process: a.b:remote, PID: 81"),
    (4, 81, 'E', "AndroidRuntime", "java.lang.Error: no"),
    (4, 55, 'W', "Other", "something else"),
    (4, 81, 'E', "AndroidRuntime", "\tat a.B.<init>(B.java:3)"),
    (5, 70, 'I', "AETing", "aeting:end test_one[a b]"),
    (6, 82, 'I', "AETing", "aeting:hit La/B;->é()V"),
    (7, 82, 'I', "AETing", "aeting:hit La/B;->é()V"),
];

fn report(log: impl Read) -> Value {
    let target = Target::new("a.b", ["La/B;-><init>([I)V", "La/B;->missed()V", "La/B;->é()V"]);
    let mut coverage = Coverage::new(&target);
    coverage.read_log(log).unwrap();
    coverage.to_json()
}

fn threadtime((s, pid, level, tag, text): Entry) -> String {
    format!("03-17 16:13:0{s}.500 {pid:5}  2395 {level} {tag:8}: {text}")
}

#[test]
fn every_format_gives_the_same_report() {
    #[rustfmt::skip]
    let formats: [(bool, Format); 17] = [
        (true, threadtime),
        (true, |(s, pid, level, tag, text)| format!("2026-03-17 16:13:0{s}.500123 +0100 u0_a12 {pid:5}  2395 {level} {tag:8}: {text}")),
        (true, |(s, pid, level, tag, text)| format!("03-17 16:13:0{s}.500 10123 {pid:5}  2395 {level} {tag:8}: {text}")),
        (true, |(s, pid, level, tag, text)| format!("         177376401{s}.500 {pid:5}  2395 {level} {tag:8}: {text}")),
        (true, |(s, pid, level, tag, text)| format!("    1{s}.500000000 {pid:5}  2395 {level} {tag:8}: {text}")),
        (true, |entry| format!("\x1b[38;5;40m{}\x1b[0m", threadtime(entry))),
        (true, |entry| format!("\x1b[0m\x1b[32m{}", threadtime(entry))),
        (true, |(s, pid, level, tag, text)| format!("03-17 16:13:0{s}.500 {level}/{tag:8}({pid:5}): {text}")),
        (true, |(s, pid, level, tag, text)| format!("[ 03-17 16:13:0{s}.500 {pid:5}: 2395 {level}/{tag:8} ]\n{text}\n")),
        (true, |(s, pid, level, tag, text)| format!("2026-03-17 16:13:0{s}.500 {pid:5}-2395  {tag:23} a.b    {level}  {text}")),
        (true, |(s, pid, level, tag, text)| format!("2026-03-17 16:13:0{s}.500 {pid}-2395/a.b {level}/{tag}: {text}")),
        (false, |(_, pid, level, tag, text)| format!("{level}/{tag:8}({pid:5}): {text}")),
        (false, |(_, _, level, tag, text)| format!("{level}/{tag:8}: {text}")),
        (false, |(_, pid, level, tag, text)| format!("{level}({pid:5}) {text}  ({tag})")),
        (false, |(_, pid, level, _, text)| format!("{level}({pid:5}: 2395) {text}")),
        (false, |(_, pid, level, tag, text)| format!("{level}/{tag:8}(u0_a12:{pid:5}): {text}")),
        (false, |(_, _, _, _, text)| text.into()),
    ];
    let studio = ENTRIES.map(|(s, pid, level, tag, text)| {
        let timestamp = json!({ "seconds": 1_773_764_010 + s, "nanos": 500_000_000 });
        json!({ "header": { "logLevel": level, "pid": pid, "tag": tag, "timestamp": timestamp }, "message": text })
    });
    let studio = format!("{:#}", json!({ "metadata": {}, "logcatMessages": studio }));
    let logs = formats.map(|(has_time, format)| (has_time, ENTRIES.map(format).join("\n")));
    for (has_time, log) in logs.into_iter().chain([(true, studio)]) {
        let report = report(log.as_bytes());
        assert_eq!(report["missed"], json!(["La/B;->missed()V"]), "{log}");
        assert_eq!(report["tests"][0]["covered"], json!(["La/B;-><init>([I)V"]), "{log}");
        let crash = json!([{
            "kind": "exception", "summary": "java.lang.Error: no", "stack": ["at a.B.<init>(B.java:3)"],
            "test": "test_one[a b]", "steps": ["click (OK)"], "count": 1,
        }]);
        assert_eq!(report["crashes"], crash, "{log}");
        let times = report["timeline"].as_array().unwrap().iter().map(|hit| hit["seconds"].as_f64().unwrap());
        assert_eq!(times.collect_vec(), if has_time { vec![2.0, 5.0] } else { vec![] }, "{log}");
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_saved_or_arrives() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(7).read(buffer)
        }
    }
    let log = ENTRIES.map(threadtime).join("\n");
    let powershell = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let long_line = format!("{}\n{log}", "x".repeat(1 << 20)).into_bytes();
    let saved = [
        log.replace('\n', "\r\r\n").into(),
        format!("\u{feff}{log}").into(),
        powershell,
        long_line,
        [b"\xff\xe9\0\n", log.as_bytes()].concat(),
    ];
    for bytes in saved {
        assert_eq!(report(&bytes[..]), report(log.as_bytes()));
    }
    assert_eq!(report(Trickle(log.as_bytes())), report(log.as_bytes()));
}

#[test]
fn time_runs_on_over_the_new_year() {
    let log = "12-31 23:59:59.000 1 1 I AETing: aeting:begin t\n01-01 00:00:02.000 1 1 I AETing: aeting:hit La/B;->é()V";
    assert_eq!(report(log.as_bytes())["timeline"][0]["seconds"], 3.0);
}

#[test]
fn crashes_are_the_app_s_own_and_are_counted_once() {
    let exception = |app, message| {
        format!(
            "E/R( 1): FATAL EXCEPTION: main\nE/R( 1): Process: {app}, PID: 1\nE/R( 1): a.Fault: {message}\nE/R( 1): \tat a.B.c()\n"
        )
    };
    let native = "F/DEBUG( 9): *** *** *** *** *** ***\nF/DEBUG( 9): pid: 1, tid: 1, name: a.b  >>> a.b <<<\n\
                  F/DEBUG( 9): signal 11 (SIGSEGV), code 1\nF/DEBUG( 9):     #00 pc 0001 libb.so\n";
    let log = [exception("a.b", 1), exception("a.bc", 2), exception("a.b", 3), native.into()].concat();
    let crashes = report(log.as_bytes())["crashes"].take();
    let found = crashes
        .as_array()
        .unwrap()
        .iter()
        .map(|crash| json!([crash["summary"], crash["count"], crash["stack"]]));
    let wanted = [
        json!(["a.Fault: 1", 2, ["at a.B.c()"]]),
        json!(["signal 11 (SIGSEGV), code 1", 1, ["#00 pc 0001 libb.so"]]),
    ];
    assert_eq!(found.collect_vec(), wanted);
}

#[test]
fn the_command_gates_on_coverage_and_names_bad_input() {
    let bench = Bench::new(&[]);
    let coverage =
        |words: &[&str]| bench.aeting(&[&["coverage", "--changes", &notes("changes.json")], words].concat());
    bench.write(
        "one.log",
        "I/AETing( 1): aeting:hit Lorg/notes/Lab;->index()V\nI/AETing( 1): aeting:hit Lx;->y()V\n",
    );
    bench.write("two.log", "I/AETing( 1): aeting:hit Lorg/notes/Lab;->export()V\n");
    bench.write("quiet.log", "I/Other( 1): hello\n");
    bench.write("letter.txt", "Dear reader\n");
    coverage(&["one.log", "two.log", "--fail-under", "25"]).expect(0, &["2 of 8", "outside this change: 1"]);
    coverage(&["one.log", "--fail-under", "25%"]).expect(1, &["1 of 8"]);
    coverage(&["quiet.log"]).expect(0, &["no probe line"]);
    coverage(&["letter.txt"]).expect(2, &["letter.txt: it is neither a logcat"]);
    coverage(&["one.log", "--out", "./one.log"]).expect(2, &["name another file"]);
    coverage(&["one.log", "--fail-under", "101"]).expect(2, &["0 to 100"]);
    bench.aeting(&["coverage", "one.log"]).expect(2, &["say which change"]);
}
