//! `aeting lint`.

use crate::workspace::Workspace;

const FAULTY: &str = "\
@page_object('home')
class Home:
    @entry_point
    def open(self): ...
    @go_to('setings')
    def misspelt(self): ...
    @go_to('settings')
    def settings(self): ...
    @go_to('vault', requires=['key'])
    def vault(self): ...
@page_object('settings')
class Settings: ...
@page_object('vault')
class Vault:
    @go_to('home')
    def up(self): ...
@page_object('settings')
class Again: ...
";

#[test]
fn each_fault_has_its_file_and_line() {
    let workspace = Workspace::new(&[("p/a.py", FAULTY)]);
    let findings = [
        "p/a.py:5: home.misspelt goes to `setings`, which is no page; did you mean `settings`? [link-to-nowhere]",
        "p/a.py:9: note: home.vault requires `key`, which nothing sets [unset-flag]",
        "p/a.py:11: settings is a dead end",
        "p/a.py:13: vault is unreachable",
        "p/a.py:17: `settings` is already defined at p/a.py:11",
        "faults: 4",
    ];
    workspace.expect("lint p", 1, &findings);
    workspace.expect("lint p --given key", 1, &["faults: 3"]);
    workspace.expect("lint p --format json", 1, &["\"line\": 5", "\"kind\": \"link-to-nowhere\""]);
}

#[test]
fn the_examples_are_clean() {
    for pages in ["SHOP/decorated", "SHOP/decorated --device SHOP/old-phone.json", "SHOP/plain/pages"] {
        Workspace::new(&[]).expect(&format!("lint {pages}"), 0, &["faults: 0, notes: 0"]);
    }
}

#[test]
fn a_hop_that_a_device_contradicted_is_a_repair_until_it_is_made() {
    let seen =
        r#"{"version":1,"page":"vault","method":"up","expected":"home","window":"a/b","landed":"settings"}"#;
    let workspace =
        Workspace::new(&[("p/a.py", FAULTY), ("p/aeting-seen.jsonl", &format!("{seen}\n{seen}\n"))]);
    let repair = "p/a.py:15: on a device, vault.up led to settings and not to home (2 times): write @go_to(\"settings\")";
    workspace.expect("lint p", 1, &[repair]);
    workspace.write("p/a.py", FAULTY.replace("@go_to('home')", "@go_to('settings')"));
    assert!(!workspace.run("lint p").out.contains("[repair]"));
}
