//! `aeting generate`.

use serde_json::{Value, json};

use crate::{
    thesis::{self, click},
    workspace::{Workspace, has},
};

const GENERATE: &str = "generate --pages pages --scenarios scenario.json --out out";

/// The one test that these steps give.
fn test_for(workspace: &Workspace, steps: &[Value], options: &str) -> String {
    workspace.write("scenario.json", json!({"steps": steps}).to_string());
    workspace.ok(&format!("{GENERATE} {options}"));
    let [test] = &workspace.tests("out")[..] else { panic!("not one test") };
    workspace.read(&format!("out/{test}"))
}

#[test]
fn each_kind_of_step_becomes_its_call() {
    let about = "sample.app/.AboutActivity";
    let on = |action: &str, attributes: Value| json!({"source": about, "action": action, "widget": {"attributes": attributes}});
    let typed = json!({"source": about, "action": "typeText", "text": "a\"\n", "widget": {"attributes": {"android:hint": "Name"}}});
    let cases = [
        (on("onClick", json!({"android:text": "BACK"})), "sample.app.about.back_btn.click()"),
        (on("onLongClick", json!({"android:text": "Back"})), "sample.app.about.back_btn.long_click()"),
        (on("onClick", json!({"android:text": "More"})), r#"sample.app.about.click(text="More")"#),
        (
            on("onOptionsItemSelected", json!({"android:id": "@id/m", "android:title": "M"})),
            r#"about.menu_click(id="m", text="M")"#,
        ),
        (
            on("onClick", json!({"android:id": "@android:id/list", "android:text": "@string/x"})),
            r#"click(id="android:id/list")"#,
        ),
        (on("onClick", json!({})), "self.device.skip("),
        (typed, r#"self.device.widget(text="Name").set_text("a\"\n")"#),
        (json!({"source": about, "action": "pressKey", "key": "back"}), r#"self.device.press("back")"#),
        (
            json!({"action": "launchActivity", "target": about}),
            r#"start_activity(component="sample.app/sample.app.AboutActivity")"#,
        ),
        (
            json!({"action": "startService", "intent": {"component": "a/b.S", "extras": {"on": true}}}),
            r#"extras={"on": True})"#,
        ),
        (
            json!({"action": "systemEvent", "intent": {"action": "a.B"}}),
            r#"self.device.broadcast(action="a.B")"#,
        ),
        (
            json!({"action": "systemEvent", "trigger": [["svc", "wifi"]]}),
            r#"self.device.trigger(["svc", "wifi"])"#,
        ),
    ];
    let workspace = thesis::workspace();
    for (step, call) in cases {
        has(&test_for(&workspace, &[step], ""), &[call, "self.device.monkey(\""]);
    }
}

#[test]
fn monkey_stays_in_the_app_under_test() {
    let shade =
        json!({"source": "com.android.systemui/Shade", "action": "onClick", "widget": {"type": "Button"}});
    for steps in [vec![click("Main", "Main", "Notify"), shade.clone()], vec![shade]] {
        has(&test_for(&thesis::workspace(), &steps, ""), &["monkey(\"sample.app\")"]);
    }
}

#[test]
fn replay_plays_every_step() {
    let steps = [click("Main", "About", "About"), click("About", "Main", "Back")];
    let test = test_for(&thesis::workspace(), &steps, "--replay");
    has(
        &test,
        &[
            "main.about_btn.click()",
            "wait_for(\"sample.app/sample.app.AboutActivity\")",
            "about.back_btn.click()",
        ],
    );
    assert!(!test.contains("main.about()"));
}

#[test]
fn with_no_route_a_test_follows_its_scenario_and_says_so() {
    let workspace = thesis::workspace();
    workspace.write("pages/sample.py", thesis::PAGES.replace("@go_to('sample.app.about')", ""));
    let note = "follows the scenario's own steps, as the page objects give no route to sample.app.about";
    workspace.expect(GENERATE, 0, &[note]);
    has(
        &workspace.read("out/test_about_back_btn.py"),
        &[note, "main.about_btn.click()", "about.back_btn.click()"],
    );
}

#[test]
fn each_page_of_a_window_gets_a_test_and_duplicates_are_dropped() {
    let workspace = thesis::workspace();
    let tab = "@page_object('run.tab-2')\nclass Tab:\n    window = 'sample.app/.AboutActivity'\n    @entry_point\n    def open(self): ...";
    workspace.write("pages/tab.py", tab);
    let back = click("About", "Main", "Back");
    workspace.write(
        "many/a.json",
        json!([{"steps": [back]}, {"steps": [click("Main", "About", "About"), back]}]).to_string(),
    );
    workspace.write("many/b.json", json!({"steps": [click("About", "Main", "More?")]}).to_string());
    workspace.write("many/c.json", json!({"steps": [click("About", "Main", "More!")]}).to_string());
    let summary = workspace.json("generate --pages pages --scenarios many --out out --format json");
    let duplicates = summary["scenarios"].as_array().unwrap().iter().map(|it| {
        (
            it["scenario"].as_str().unwrap(),
            it["tests"].as_array().unwrap().iter().filter(|test| test["duplicate"] == true).count(),
        )
    });
    assert_eq!(
        duplicates.collect::<Vec<_>>(),
        [("a.json#1", 0), ("a.json#2", 2), ("b.json", 0), ("c.json", 0)]
    );
    assert_eq!(workspace.tests("out").len(), 6);
    has(
        &workspace.read("out/test_tab_2_back.py"),
        &["self.device.page(\"run.tab-2\").click(text=\"Back\")", "a.json#2"],
    );
    has(&workspace.read("out/test_about_more__2.py"), &["More!"]);
    workspace.ok("generate --pages pages --scenarios many/a.json --out out --only-mapped");
    assert_eq!(workspace.tests("out"), ["test_about_back_btn.py"]);
}

#[test]
fn the_output_is_the_same_on_every_run() {
    let workspace = Workspace::new(&[]);
    let run = |out: &str| {
        let summary = workspace
            .ok(&format!("generate --pages SHOP/plain/pages --scenarios SHOP/scenarios --out {out}"));
        summary + &workspace.read(&format!("{out}/.aeting-written.json"))
    };
    assert_eq!([run("a"), run("a")], [run("b"), run("c")]);
}

#[test]
fn a_file_that_is_foreign_or_edited_is_never_replaced_or_removed() {
    let workspace = thesis::workspace();
    let test = "out/test_about_back_btn.py";
    workspace.write(test, "mine");
    workspace.expect(GENERATE, 2, &["test_about_back_btn.py was not written by aeting"]);
    assert!(workspace.read(test) == "mine" && !workspace.path("out/_aeting").exists());

    std::fs::rename(workspace.path(test), workspace.path("out/test_mine.py")).unwrap();
    workspace.ok(GENERATE);
    workspace.write(test, workspace.read(test).replace('\n', "\r\n"));
    workspace.ok(GENERATE);
    let edited = workspace.read(test) + "# more\n";
    workspace.write(test, &edited);
    workspace.expect(GENERATE, 2, &["has been edited"]);

    for text in ["One", "Two"] {
        workspace.write("scenario.json", json!({"steps": [click("About", "Main", text)]}).to_string());
        workspace.ok(GENERATE);
    }
    assert_eq!(workspace.tests("out"), ["test_about_back_btn.py", "test_about_two.py", "test_mine.py"]);
    assert_eq!(workspace.read(test), edited);
}

#[test]
fn a_scenario_that_says_what_it_covers_keeps_the_steps_that_prepare_the_last() {
    let workspace = thesis::workspace();
    let steps =
        [click("Main", "About", "About"), click("About", "About", "Menu"), click("About", "About", "Item")];
    assert!(!test_for(&workspace, &steps, "").contains("Menu"));
    workspace.write("scenario.json", json!({"steps": steps, "covers": ["La;->m()V"]}).to_string());
    workspace.expect(GENERATE, 0, &["1 by a route and a lead-in"]);
    has(
        &workspace.read("out/test_about_item.py"),
        &["main.about()", "about.click(text=\"Menu\")", "La;->m()V"],
    );
}
