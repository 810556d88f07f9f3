//! The command under the name `refines`.
#![cfg(unix)]

use std::os::unix::process::CommandExt;

use insta::assert_snapshot;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::sandbox::{BROKEN, FAILING, HOSTILE, Ran, Sandbox, TOUR, finish, steady};

fn refines(words: &str) -> Ran {
    let sandbox = Sandbox::with(&[
        ("tour.csp", TOUR),
        ("fail.csp", FAILING),
        ("broken.csp", BROKEN),
        ("hostile.csp", HOSTILE),
    ]);
    let mut command = sandbox.command(&words.split_whitespace().collect::<Vec<_>>());
    command.arg0("/opt/fdr/bin/refines");
    finish(command, if words.ends_with(" -") { FAILING } else { "" })
}

#[test]
fn plain() {
    assert_snapshot!(steady(&refines("tour.csp -q --format plain --reveal-taus").out));
}

#[test]
fn colour_with_the_log() {
    assert_snapshot!(steady(
        &refines("fail.csp --refinement-storage-file-checksum on").out.replace('\x1b', "ESC")
    ));
}

#[test]
fn framed_json() {
    assert_snapshot!(steady(&refines("tour.csp -qd --format=framed_json --reveal-taus").exits(0).out));
}

#[test]
fn a_frame_maps_only_its_own_events_and_each_keeps_its_number() {
    let frames = refines("tour.csp -q --format framed_json").objects();
    let mut names = std::collections::HashMap::new();
    for frame in &frames {
        let events = frame["event_map"].as_object().unwrap();
        assert_eq!(events.is_empty(), frame.pointer("/results/0/counterexamples/0").is_none());
        assert!(events.iter().all(|(code, name)| *names.entry(code).or_insert(name) == name));
    }
}

#[test]
fn yaml() {
    assert_snapshot!(steady(&refines("fail.csp -q --format yaml").out));
}

#[test]
fn xml() {
    assert_snapshot!(steady(&refines("fail.csp -q --format xml").out));
}

#[test]
fn a_deeply_nested_process_is_divided_only_so_far() {
    let script = "channel a : Int\nNest(n) = if n == 0 then STOP else Nest(n-1) [| {a.n} |] STOP\n\
                  assert Nest(5000) :[deadlock free]";
    for format in ["plain", "json", "yaml", "xml"] {
        let mut command = Sandbox::with(&[]).command(&["-qd", "--format", format, "-"]);
        command.arg0("refines").current_dir(".");
        finish(command, script).exits(0).says("Nest(4500)").omits("Nest(4499)");
    }
}

#[test]
fn brief_is_a_line_for_each_assertion() {
    assert_eq!(refines("-qb -f plain -").exits(0).out, "a -> STOP :[deadlock free]: Failed\n");
}

#[test]
fn a_machine_format_exits_with_zero_and_is_silent_whatever_the_script_holds() {
    for file in ["tour.csp", "broken.csp", "absent.csp"] {
        for format in ["json", "framed_json", "yaml", "xml"] {
            let ran =
                refines(&format!("{file} --format={format} --compiler-reuse-machines=off --q")).exits(0);
            assert_eq!(ran.says("errors").err, "");
        }
    }
    let refused = refines("broken.csp --format json --typecheck").complains("Welcome to AETing").object();
    assert!(refused["errors"][0].as_str().unwrap().starts_with("broken.csp:2:10"));
}

#[test]
fn in_text_an_error_goes_to_the_other_stream() {
    assert_eq!(refines("broken.csp -q").exits(2).complains("Missing").out, "");
}

#[test]
fn it_does_not_pose_as_fdr() {
    refines("--version").exits(0).says("AETing Version").omits("FDR");
    refines("fail.csp").omits("FDR").omits("Oxford");
}

#[test]
fn a_flag_that_would_change_the_meaning_is_refused() {
    for flags in ["--cspm-runtime-range-checks off", "--archive packed", "--remote host", "--nonsense"] {
        assert_eq!(
            refines(&format!("fail.csp {flags}")).exits(2).complains(flags.split(' ').next().unwrap()).out,
            ""
        );
    }
    let tuning = "--cspm-runtime-range-checks ON --refinement-cluster-homogeneous true --refinement-bfs-workers 1 \
                  --refinement-explorer-storage-type LSMTree --refinement-storage-file-cache-size 50%";
    refines(&format!("fail.csp {tuning}")).exits(0).says("--refinement-cluster-homogeneous has no effect");
}

#[test]
fn yaml_and_xml_hold_what_json_holds() {
    fn as_json(yaml: &Yaml) -> Value {
        match yaml {
            Yaml::Hash(fields) => {
                fields.iter().map(|(key, value)| (key.as_str().unwrap(), as_json(value))).collect()
            }
            Yaml::Array(items) => items.iter().map(as_json).collect(),
            Yaml::Integer(number) => (*number).into(),
            text => text.as_str().unwrap().into(),
        }
    }
    fn scalars(value: &Value) -> Vec<String> {
        match value {
            Value::Object(fields) => fields.values().flat_map(scalars).collect(),
            Value::Array(items) => items.iter().flat_map(scalars).collect(),
            _ => vec![value.as_str().map_or_else(|| value.to_string(), str::to_owned)],
        }
    }
    for file in ["tour.csp", "hostile.csp"] {
        let [json, yaml, xml] =
            ["json", "yaml", "xml"].map(|format| refines(&format!("{file} -qd -f {format}")));
        assert_eq!(as_json(&YamlLoader::load_from_str(&yaml.out).unwrap()[0]), json.object());
        let document = roxmltree::Document::parse(&xml.out).unwrap();
        let texts: Vec<_> =
            document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
        assert_eq!(texts, scalars(&json.object()));
    }
}

/// The keys of a value in their order, and the kinds of its scalars. Lists of scalars count as one.
fn shape(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(key, _)| *key != "event_map");
            format!(
                "{{{}}}",
                fields.map(|(key, value)| format!("{key}:{}", shape(value))).collect::<Vec<_>>().join(",")
            )
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().filter(|item| item.is_object()).map(shape).collect::<String>())
        }
        _ => (if value.is_number() { "0" } else { "''" }).to_owned(),
    }
}

#[test]
fn json_has_the_shape_and_the_verdicts_of_what_fdr_printed() {
    for (repository, script, saved, flags) in [
        ("UoY-RoboStar+cspm-explain", "examples/hidden_deadlock.csp", "hidden_deadlock.json", "--divide"),
        ("divvany+AMCCP_CasperFDR", "documents/Normal/NS3.csp", "json_fdr.json", ""),
    ] {
        let Some(script) = prerequisites::shared(&format!("corpus/scripts/{repository}/{script}")) else {
            return;
        };
        let saved = prerequisites::shared(&format!("corpus/fdr-output/{repository}/{saved}")).unwrap();
        let theirs: Value = serde_json::from_slice(&std::fs::read(saved).unwrap()).unwrap();
        let mut command = Sandbox::with(&[]).command(&["-q", "--format=json"]);
        command
            .arg0("refines")
            .current_dir(script.parent().unwrap())
            .arg(script.file_name().unwrap())
            .args(flags.split_whitespace());
        let ours = finish(command, "").object();
        assert_eq!(shape(&ours), shape(&theirs));
        for (ours, theirs) in
            ours["results"].as_array().unwrap().iter().zip(theirs["results"].as_array().unwrap())
        {
            for key in ["/assertion_string", "/result", "/counterexamples/0/type"] {
                assert_eq!(ours.pointer(key), theirs.pointer(key));
            }
        }
    }
}
