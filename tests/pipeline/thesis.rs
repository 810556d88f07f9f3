//! The worked example of the AETing thesis: two screens, a small Link Structure and a scenario.

use serde_json::json;

use crate::workspace::{Workspace, has};

pub const PAGES: &str = "
@page_object('sample.app.main', version='1.0')
class MainScreen:
    window = 'sample.app/sample.app.MainActivity'
    about_btn = dict(text='About')

    @entry_point
    def open(self):
        launch_app()

    @go_to('sample.app.about')
    def about(self):
        self.about_btn.click()

@page_object('sample.app.about', version='1.0')
class AboutScreen:
    window = 'sample.app/sample.app.AboutActivity'
    back_btn = dict(text='Back')

    @go_to('sample.app.main')
    def main(self):
        self.back_btn.click()
";

pub const LINKS: &str = r#"{
  "P1-P2": "method_pone_ptwo",
  "P1-P3": "method_pone_pthree",
  "P2-P5": "method_ptwo_pfive",
  "P5-P7": "method_pfive_pseven",
  "P5-P8": "method_pfive_peight"
}"#;

pub fn click(source: &str, target: &str, text: &str) -> serde_json::Value {
    json!({
        "source": format!("sample.app/sample.app.{source}Activity"),
        "target": format!("sample.app/sample.app.{target}Activity"),
        "action": "onClick",
        "widget": {"type": "android.widget.Button", "attributes": {"android:text": text}},
    })
}

pub fn workspace() -> Workspace {
    let scenario = json!({"steps": [click("Main", "About", "About"), click("About", "Main", "Back")]});
    Workspace::new(&[
        ("pages/sample.py", PAGES),
        ("links.json", LINKS),
        ("scenario.json", &scenario.to_string()),
    ])
}

#[test]
fn the_page_objects_give_the_link_structure() {
    let expected =
        json!({"sample.app.main-sample.app.about": "about", "sample.app.about-sample.app.main": "main"});
    assert_eq!(workspace().json("links pages").to_string(), expected.to_string());
}

#[test]
fn the_link_structure_gives_the_route() {
    let workspace = workspace();
    assert_eq!(
        workspace.ok("route links.json --from P1 --to P5"),
        "P1.method_pone_ptwo()\nP2.method_ptwo_pfive()\n"
    );
    let calls = json!({"calls": [
        {"page": "P1", "method": "method_pone_ptwo", "target": "P2"},
        {"page": "P2", "method": "method_ptwo_pfive", "target": "P5"},
    ]});
    assert_eq!(workspace.json("route links.json --from P1 --to P5 --format json"), calls);
}

#[test]
fn the_link_structure_gives_the_model() {
    let parts = [
        "datatype Screen = P1 | P2 | P3 | P5 | P7 | P8\n",
        "channel trans: Screen.Screen\n",
        "Path(P1) = [] dest: {P2, P3} @ trans.P1.dest -> Path(dest)\n",
        "Path(P2) = trans.P2.P5 -> Path(P5)\n",
        "Path(NB) = STOP\n",
        "assert Path(P1) [T= ReachFromTo(P1, P5)\n",
    ];
    workspace().expect("model links.json --from P1 --to P5", 0, &parts);
}

#[test]
fn the_scenario_gives_a_test_with_both_missions() {
    let workspace = workspace();
    workspace.ok("generate --pages pages --scenarios scenario.json --out out");
    assert_eq!(workspace.tests("out"), ["test_about_back_btn.py"]);
    let parts = [
        "self.device.sample.app.main.open()",
        "self.device.sample.app.main.about()",
        "self.device.sample.app.about.back_btn.click()",
        "self.device.monkey(\"sample.app\")",
    ];
    has(&workspace.read("out/test_about_back_btn.py"), &parts);
}
