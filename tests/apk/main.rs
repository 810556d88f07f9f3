//! APK analysis, on tiny apps of our own and, where `AETING_APKS` names a folder of them, on real ones.
#![cfg(feature = "android")]

mod bundles;
mod changes;
mod components;
mod compose;
mod formats;
mod idioms;
mod inputs;
mod manual;
mod mappings;
mod mutants;
mod outside_code;
mod plain;
mod proofs;
mod real;
mod renamed;
mod scenarios;
mod screens;

use std::{ffi::OsStr, process::Command};

use serde_json::Value;

/// What a command printed, and its exit status.
struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn aeting(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    let output = Command::new(env!("CARGO_BIN_EXE_aeting")).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

impl Ran {
    #[track_caller]
    fn text(self) -> String {
        assert_eq!(self.status, 0, "{}", self.err);
        self.out
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn strings(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| item.as_str().unwrap()).collect()
}

/// A graph's edges as sorted lines, less the app's package.
fn edges(graph: &Value) -> Vec<String> {
    let line = |edge: &Value| {
        let attributes = edge["widget"]["attributes"].as_object().into_iter().flat_map(|map| map.values());
        let fields = ["via", "event", "key", "action", "pending"].map(|field| &edge[field]);
        let words: Vec<_> = fields.into_iter().chain(attributes).filter_map(Value::as_str).collect();
        let line = format!(
            "{} -> {}: {}",
            edge["source"].as_str().unwrap(),
            edge["target"].as_str().unwrap(),
            words.join(" ")
        );
        line.replace(&format!("{}.", graph["package"].as_str().unwrap()), "")
    };
    let mut lines: Vec<_> = items(&graph["edges"]).iter().map(line).collect();
    lines.sort();
    lines
}
