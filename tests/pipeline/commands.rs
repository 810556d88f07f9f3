//! What `route` and `graph` print, and how the commands answer bad input.

use serde_json::json;

use crate::{thesis::workspace, workspace::Workspace};

#[test]
fn from_a_page_to_itself_the_route_is_empty() {
    assert_eq!(workspace().ok("route links.json --from P2 --to P2"), "");
    assert_eq!(workspace().json("route links.json --from P2 --to P2 --format json"), json!({"calls": []}));
}

#[test]
fn with_no_route_the_gap_is_explained() {
    let workspace = workspace();
    workspace.write(
        "flags.json",
        r#"{"a-b": {"method": "go", "requires": ["k"]}, "c-a": {"method": "give", "sets": ["k"]}}"#,
    );
    let cases: [(&str, &[&str]); 6] = [
        (
            "links.json --from P2 --to P3",
            &["no route from P2 to P3", "reachable: P2, P5, P7, P8", "missing link: P2 -> P1"],
        ),
        ("links.json --from P2 --to P3 --format json", &["\"calls\": null", "\"missing\""]),
        ("links.json --from P1 --to P7 --avoid P2", &["to be avoided", "missing link: P1 -> P5"]),
        ("links.json --from P1 --to P7 --via P3", &["no route from P3 to P7"]),
        ("links.json --from P1 --to P7 --requires sim", &["the goal requires `sim`, which no call sets"]),
        ("flags.json --from a --to b", &["a.go requires `k`, which c.give gives", "missing link: a -> c"]),
    ];
    for (arguments, parts) in cases {
        workspace.expect(&format!("route {arguments}"), 1, parts);
    }
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    let cases = [
        ("--from sample.app.mian --to sample.app.about", "did you mean `sample.app.main`"),
        ("--to about", "did you mean `sample.app.about`?"),
        ("--to sample.app.about --avoid abuot", "did you mean `sample.app.about`?"),
        ("--to sample.app.about --without sample.app.main.abut", "did you mean `sample.app.main.about`"),
    ];
    for (arguments, message) in cases {
        workspace().expect(&format!("route pages {arguments}"), 2, &[message]);
    }
    workspace().expect("route links.json --to P2", 2, &["no entry point"]);
    workspace().expect(
        "route SHOP/decorated --to shop.home --given loged_in",
        0,
        &["did you mean `logged_in`?"],
    );
}

#[test]
fn alternatives_and_tours_are_printed() {
    let workspace = Workspace::new(&[("l.json", r#"{"a-b": "x", "b-c": "y", "a-c": "z", "d-a": "w"}"#)]);
    let both = "# route 1, of length 1\na.z()\n\n# route 2, of length 2\na.x()\nb.y()\n";
    assert_eq!(workspace.ok("route l.json --from a --to c --alternatives 5"), both);
    let tour = "a.x()\nb.y()\n# no way on from here: start afresh\na.z()\n# out of reach: d.w()\n";
    workspace.expect("route l.json --from a --tour", 1, &[tour]);
    assert_eq!(workspace.json("route l.json --from d --tour --format json")["calls"][3]["restart"], true);
}

#[test]
fn a_graph_has_its_route_marked() {
    let workspace = workspace();
    workspace.expect(
        "graph links.json --from P1 --to P5",
        0,
        &["digraph", "1. method_pone_ptwo", "2. method_ptwo_pfive"],
    );
    workspace.ok("graph SHOP/decorated --to shop.cart --out shop.svg");
    crate::workspace::has(&workspace.read("shop.svg"), &["<svg", "4. open_cart", "requires logged_in"]);
}

#[test]
fn bad_input_is_named_with_its_place() {
    let route = "route bad.json --from a --to b";
    let generate = "generate --pages pages --scenarios bad.json --out out";
    let cases = [
        ("bad.json", "{\n\"a-b\": \"m\",\n\"ab\": \"m\"}", route, "bad.json:3:4: the key \"ab\" has no `-`"),
        ("bad.json", "{\"a-b-c\": \"m\"}", route, "bad.json:1:8: the key \"a-b-c\" has more than one `-`"),
        ("bad.json", "{\"a-\": \"m\"}", route, "lacks a name"),
        ("bad.json", "{\"a-b\": 3}", route, "expected a method's name"),
        ("bad.json", "{\"a-b\": \"m\",\n}", route, "bad.json:2:1: not valid JSON: trailing comma"),
        ("bad.json", "", route, "the file is empty"),
        ("bad.json", "[]", route, "expected a Link Structure"),
        ("bad.json", "{\"steps\": [\n{\"action\": \"onClick\"}]}", generate, "bad.json:2:"),
        ("pages/bad.py", "x = 1\nclass A(:\n", "links pages", "pages/bad.py:2:9: syntax error"),
        (
            "pages/bad.py",
            "@page_object(name())\nclass A: ...",
            "links pages",
            "pages/bad.py:1:1: a page object's name",
        ),
        (
            "pages/bad.py",
            "@page_object('a')\nclass A:\n    @go_to('a', requires=flags())\n    def m(self): ...",
            "links pages",
            "pages/bad.py:3:5: `requires` cannot be read",
        ),
        ("empty/notes.txt", "", "links empty", "holds no page objects"),
        ("other.txt", "", "links missing", "cannot read missing"),
        ("other.txt", "", "lint links.json", "is not a folder of page objects"),
    ];
    for (file, content, line, message) in cases {
        let workspace = workspace();
        workspace.write(file, content);
        workspace.expect(line, 2, &[message]);
    }
}

#[test]
fn no_command_writes_over_its_device_profile() {
    let workspace = Workspace::new(&[("d.json", "{}")]);
    for command in ["links", "lint", "graph", "route --to shop.cart", "model --to shop.cart"] {
        workspace.expect(
            &format!("{command} SHOP/decorated --device d.json -o d.json"),
            2,
            &["name another file"],
        );
    }
}
