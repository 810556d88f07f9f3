//! `aeting compare`. The reference values are SciPy's.

use aeting::device::compare::{self, Row};
use itertools::Itertools;
use serde_json::Value;

use crate::bench::{Bench, Ended};

fn table(samples: &[(&str, &[u32])]) -> String {
    let rows = samples.iter().flat_map(|(strategy, runs)| {
        (1..).zip(*runs).map(move |(run, n)| format!("Café,99,{strategy},{run},{n}\n"))
    });
    format!("app,changed_methods,strategy,run,covered\n{}", rows.collect::<String>())
}

fn compare(table: impl AsRef<[u8]>, format: &str) -> Ended {
    let bench = Bench::new(&[]);
    bench.write("runs.csv", table);
    bench.aeting(&["compare", "runs.csv", "--baseline", "monkey", "--format", format])
}

fn digits(value: &Value) -> String {
    format!("{:.3e}", value.as_f64().unwrap())
}

#[test]
fn the_thesis_s_tables_4_and_5_come_out() {
    let Some(path) = prerequisites::shared("data/thesis-coverage.csv") else { return };
    let rows = compare(std::fs::read(path).unwrap(), "json").json();
    let rows = rows.as_array().unwrap().iter().filter(|row| row["strategy"] == "aeting");
    let verdict = |sample: &Value| sample["normality"]["verdict"].clone();
    let found = rows.map(|row| {
        format!(
            "{} {} {} {}",
            row["app"],
            digits(&row["p_value"]),
            verdict(&row["sample"]),
            verdict(&row["baseline_sample"])
        )
    });
    let wanted = [
        "FM Radio 3.940e-6 not_normal not_normal",
        "Digital TV 3.959e-9 normal constant",
        "Camera 3.712e-9 normal constant",
        "Moto Help 3.275e-8 normal not_normal",
    ];
    assert_eq!(found.map(|line| line.replace('"', "")).collect_vec(), wanted);
}

#[test]
fn the_statistics_match_the_reference() {
    let cases: [(&[u32], &[u32], [&str; 3]); 4] = [
        (&[3, 9, 4], &[1, 2], ["7.446e-2", "1.000e0", "2.983e-1"]),
        (&[2, 8, 12, 18, 22], &[4, 6, 10, 1, 14], ["1.481e-1", "7.200e-1", "9.453e-1"]),
        (&[5, 5, 6, 7, 7, 7, 9, 30], &[5, 6, 6, 7, 2], ["8.830e-2", "7.375e-1", "5.072e-5"]),
        (
            &[11, 14, 12, 19, 15, 15, 13, 17, 16, 14, 18, 21, 15],
            &[20, 22, 15, 30],
            ["9.848e-1", "1.442e-1", "9.381e-1"],
        ),
    ];
    for (aeting, monkey, wanted) in cases {
        let row = &compare(table(&[("aeting", aeting), ("monkey", monkey)]), "json").json()[0];
        assert_eq!(
            [&row["p_value"], &row["a12"], &row["sample"]["normality"]["p_value"]].map(digits),
            wanted
        );
    }
    compare(table(&[("aeting", &[4, 4, 4]), ("monkey", &[4, 4])]), "text")
        .expect(0, &["constant  1.0000", "not shown"]);
}

#[test]
fn a_table_reads_the_same_as_a_spreadsheet_saves_it() {
    let clean = table(&[("aeting", &[9, 7, 8]), ("monkey", &[1, 7, 3])]);
    let (header, rows) = clean.split_once('\n').unwrap();
    let saved = [
        clean.replace("é,99,monkey,2,7", "e\u{301}\u{a0},9.90E+01,Monkey.,2,7.0"),
        format!("\u{feff}{}\n{rows}", header.to_uppercase()).replace(',', ";").replace('\n', "\r\n"),
        format!(
            "sep=;\nResults of March\n\n{}\n;;;;\n",
            clean.replace(',', " ; ").replace("changed_m", "Changed M")
        ),
        clean
            .lines()
            .map(|line| line.split(',').rev().map(|cell| format!("\"{cell}\"")).join("\t"))
            .join("\r"),
    ];
    let wanted = compare(&clean, "json").json();
    for table in saved {
        assert_eq!(compare(&table, "json").json(), wanted, "{table}");
    }
}

#[test]
fn a_faulty_table_is_refused_at_its_line() {
    let clean = table(&[("aeting", &[9, 7]), ("monkey", &[1])]);
    let cases = [
        (",2,7", ",2,seven", "runs.csv:3: covered is `seven`"),
        (",2,7", ",2,1.000", "runs.csv:3: covered is `1.000`"),
        (",2,7", ",2,100", "runs.csv:3: 100 methods are covered, but only 99 changed"),
        (",2,7", ",1,7", "is also on line 2"),
        ("99,monkey", "98,monkey", "its own app name"),
        ("monkey", "ape", "choose among aeting, ape"),
        ("covered", "hit", "no header names the columns"),
    ];
    for (from, to, cause) in cases {
        compare(clean.replace(from, to), "text").expect(2, &[cause]);
    }
}

#[test]
fn names_stay_text_in_csv_and_html() {
    let row = |strategy: &str| Row {
        app: "=1+\"<script>\",".into(),
        changed_methods: Some(2),
        strategy: strategy.into(),
        run: "1".into(),
        covered: 1,
    };
    let table = compare::to_csv(&[row("@aeting"), row("monkey")]);
    assert!(String::from_utf8_lossy(&table).contains("\n\"'=1+\"\"<script>\"\",\",2,'@aeting,"));
    assert_eq!(compare(&table, "json").json()[0]["app"], "=1+\"<script>\",");
    assert!(!compare(&table, "html").expect(0, &["&lt;script&gt;", "<svg"]).out.contains("<script"));
}
