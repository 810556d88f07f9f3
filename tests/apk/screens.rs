//! The screen and call graphs, their CSPm, and scaffolded page objects.

use aeting::check::{Options, Session, Verdict};

use assembler::{Source, notes};

use crate::{aeting, edges, items};

#[test]
fn each_way_to_a_screen_is_an_edge_with_its_widget() {
    let Some(app) = notes(1) else { return };
    let graph = aeting(&[&"graph", &app, &"--kind=screens", &"--format=json"]).json();
    let expected = [
        "About -> Main: finish onClick Back",
        "Help -> Help#Last: show onCreate",
        "Icon -> Main: show onCreate",
        "Main -> About: startActivity onClick About",
        "Main -> Edit: startActivity onClick @id/edit Edit \"設定\"",
        "Main -> Help: startActivity onClick Help @id/help",
        "Main -> Main#Sure?: show onClick Delete",
        "Main -> Modern: startActivity onClick @id/more More",
        "Main -> Options: startActivity onOptionsItemSelected @id/options Options",
        "Main -> Viewer: startActivity onClick @id/view View",
        "Main#Sure? -> Trash: startActivity onClick @android:id/button1 Yes",
        "Modern -> Tour: startActivity onClick",
        "Options -> Options#Last: show onPreferenceClick Advanced",
        "Options -> Tour: startActivity onPreferenceClick Take the tour",
        "Tour -> Tour#First: show onCreate",
        "Tour#First -> Tour#Last: show onClick @id/next Next",
    ];
    assert_eq!(edges(&graph), expected);
}

#[test]
fn compose_and_reflection_are_said_to_hide_the_way() {
    let Some(app) = notes(1) else { return };
    let ran = aeting(&[&"graph", &app, &"--format=json"]);
    assert!(
        ran.err.contains("sample.notes.Modern: Compose")
            && ran.err.contains("sample.notes.Viewer: reflection")
    );
    let graph = ran.json();
    let places: Vec<_> =
        items(&graph["hidden"]).iter().map(|hidden| hidden["place"].as_str().unwrap()).collect();
    assert_eq!(places, ["sample.notes.Modern", "sample.notes.Viewer", "sample.notes.Viewer"]);
}

#[test]
fn code_that_outgrows_the_budget_still_has_its_edges() {
    // Each level makes a node and passes it down in two ways, so that exact contexts double at every level.
    let node = "Lsample/tiny/Node;";
    let level = |depth: usize| {
        let down = |pair| format!("invoke-static {{{pair}}}, {node}->level{}({node}{node})V\n", depth + 1);
        let link =
            format!("iput-object v0, p0, {node}->next:{node}\niget-object v1, p1, {node}->next:{node}\n");
        format!(
            ".method static level{depth}({node}{node})V\n.locals 2\nnew-instance v0, {node}\n{}{}{}return-void\n.end method\n",
            link.repeat(40),
            down("v0, v1"),
            down("p1, v0"),
        )
    };
    let levels: String = (0..60).map(level).collect();
    let code = format!(
        ".class {node}\n.super Ljava/lang/Object;\n.field next:{node}\n{levels}\
         .class public Lsample/tiny/Main;\n.super Landroid/app/Activity;\n\
         .method public onCreate(Landroid/os/Bundle;)V\n.locals 2\nnew-instance v0, {node}\n\
         invoke-static {{v0, v0}}, {node}->level0({node}{node})V\n\
         new-instance v0, Landroid/content/Intent;\nconst-class v1, Lsample/tiny/Next;\n\
         invoke-direct {{v0, p0, v1}}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V\n\
         invoke-virtual {{p0, v0}}, Lsample/tiny/Main;->startActivity(Landroid/content/Intent;)V\nreturn-void\n.end method\n"
    );
    let activities = r#"<activity android:name=".Main"/><activity android:name=".Next"/></application>"#;
    let Some(app) = Source::of_code(&code).replacing("</application>", activities).build() else { return };
    let ran = aeting(&[&"graph", &app, &"--format=json"]);
    assert!(ran.err.contains("followed less exactly"), "{}", ran.err);
    assert_eq!(edges(&ran.json()), ["Main -> Next: startActivity onCreate"]);
}

#[test]
fn the_call_graph_has_the_calls_that_android_makes() {
    let Some(app) = notes(1) else { return };
    let graph = aeting(&[&"graph", &app, &"--kind=calls", &"--format=json"]).json();
    let signature = regex::Regex::new(r"Lsample/notes/|\([^)]*\)[^ :]+").unwrap();
    let calls: Vec<_> =
        edges(&graph).iter().map(|line| signature.replace_all(line, "").replace(";->", ".")).collect();
    for call in [
        "Main -> Main.onCreate: lifecycle",
        "Main -> Main.about: listener",
        "Main.about -> Ways.open: call",
        "Main.onCreate -> Main.onClick: listener",
        "Main.onCreate -> Main$$ExternalSyntheticLambda0.onClick: lambda",
        "Main$$ExternalSyntheticLambda0.onClick -> Main.lambda$onCreate$0: call",
        "Main.onClick -> Relay.run: thread",
        "Relay.run -> Relay.handleMessage: handler",
    ] {
        assert!(calls.iter().any(|line| line == call), "{call} is not in {calls:#?}");
    }
    assert!(!calls.iter().any(|line| line.contains("-> Main.unused")));
}

#[test]
fn every_graph_is_drawn_and_its_cspm_answers_questions() {
    let Some(app) = notes(1) else { return };
    for (kind, reached, apart) in [
        ("screens", "Trash", "Secret"),
        ("components", "Store", "Orphan"),
        ("calls", "Work_saved", "Work_dead"),
    ] {
        let draw = |format| aeting(&[&"graph", &app, &"--kind", &kind, &"--format", &format]).text();
        assert!(draw("dot").starts_with("digraph") && draw("svg").starts_with("<svg"));
        let script =
            draw("cspm") + &format!("assert NEVER({reached}) [T= APP\nassert NEVER({apart}) [T= APP\n");
        let mut session = Session::from_source("app.csp", &script).unwrap();
        let verdicts = [0, 1, 2].map(|index| session.check(index, &Options::default()).verdict);
        assert_eq!(verdicts, [Verdict::Passed, Verdict::Failed, Verdict::Passed], "{kind}");
    }
}

#[test]
fn scaffolded_pages_give_routes_and_keep_an_edit() {
    let Some(app) = notes(1) else { return };
    let folder = tempfile::tempdir().unwrap();
    let pages = folder.path();
    aeting(&[&"scaffold", &app, &"--out", &pages]).text();
    let route = aeting(&[
        &"route",
        &pages,
        &"--from=sample.notes.about",
        &"--to=sample.notes.tour_last",
        &"--format=json",
    ])
    .json();
    let methods: Vec<_> =
        items(&route["calls"]).iter().map(|call| call["method"].as_str().unwrap()).collect();
    assert_eq!(methods[1..], ["to_options", "to_tour", "to_first", "to_last"]);

    let main = pages.join("main_page.py");
    let text = std::fs::read_to_string(&main).unwrap();
    assert!(text.contains("self.danger.menu_click()\n        self.delete.click()"), "{text}");
    std::fs::write(&main, text.clone() + "# mine\n").unwrap();
    assert_eq!(aeting(&[&"scaffold", &app, &"--out", &pages]).status, 2);
    assert_eq!(std::fs::read_to_string(&main).unwrap(), text + "# mine\n");
}
