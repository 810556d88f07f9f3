//! Jetpack Compose, with the library's names and without them.

use assembler::Source;

use crate::{aeting, edges, items, strings};

const EDGES: [&str; 11] = [
    "Main -> Main#cart: show onClick cart",
    "Main -> Main#home: show onClick home",
    "Main -> Main#home: show onCreate",
    "Main#Facts -> Main#home: finish onClick Done",
    "Main#Pay now? -> Main#cart: finish onBack back",
    "Main#Pay now? -> Main#cart: finish onClick Pay",
    "Main#cart -> Main#Pay now?: show onClick Check out",
    "Main#home -> Main#item: show onClick Offer of the day",
    "Main#item -> Main#Facts: show onClick Facts",
    "Main#item -> Main#Facts: show onCreate",
    "Main#item -> Main#Reviews: show onClick Reviews",
];

/// The app as R8 leaves it, with no name of a library's class or method.
fn renamed(mut source: Source) -> Source {
    let classes = [
        "androidx/compose/runtime/Composer",
        "androidx/compose/runtime/MutableState",
        "androidx/compose/runtime/internal/ComposableLambdaImpl",
        "androidx/compose/ui/Modifier",
        "androidx/compose/ui/Modifier$Companion",
        "androidx/compose/ui/text/TextStyle",
        "androidx/compose/ui/window/DialogWrapper",
        "androidx/compose/material3/ComponentsKt",
        "androidx/navigation/NavController",
        "androidx/navigation/NavGraphBuilder",
        "androidx/navigation/compose/NavGraphBuilderKt",
        "kotlin/jvm/functions/Function0",
        "kotlin/jvm/functions/Function1",
        "kotlin/jvm/functions/Function2",
        "kotlin/jvm/functions/Function3",
        "sample/shop/Screens",
        "sample/shop/Content",
        "sample/shop/Click",
    ];
    for (class, letter) in classes.into_iter().zip('a'..) {
        source = source.replacing(&format!("L{class};"), &format!("Lq/{letter};"));
    }
    let methods = "Text Button AlertDialog NavHost composable clickable testTag stringResource materializeModifier \
        mutableStateOf setContent setTestTagsAsResourceId navigate popBackStack invoke";
    for (method, letter) in methods.split(' ').zip('a'..) {
        source = source.replacing(&format!("{method}("), &format!("{letter}("));
    }
    source
}

#[test]
fn routes_dialogs_and_tabs_are_screens_whether_or_not_the_library_is_renamed() {
    for source in [Source::read("shop"), renamed(Source::read("shop"))] {
        let Some(app) = source.build() else { return };
        let graph = aeting(&[&"graph", &app, &"--kind=screens", &"--format=json"]).json();
        assert_eq!(edges(&graph), EDGES);
    }
}

/// A composable that takes its content from a singleton's getter, and one that composes it while it is measured.
const INDIRECT: &str = r#"
.class public Lq/y;
.super Ljava/lang/Object;
.method public static a()Lkotlin/jvm/functions/Function2;
    .locals 3
    const/4 v0, 0
    new-instance v1, Lsample/shop/Content;
    invoke-direct {v1, v0, v0, v0}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V
    new-instance v2, Landroidx/compose/runtime/internal/ComposableLambdaImpl;
    invoke-direct {v2, v0, v1}, Landroidx/compose/runtime/internal/ComposableLambdaImpl;-><init>(ILjava/lang/Object;)V
    return-object v2
.end method
.method public static b(Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    .locals 0
    return-void
.end method
.method public static themed(Landroidx/compose/runtime/Composer;I)V
    .locals 1
    invoke-static {}, Lq/y;->a()Lkotlin/jvm/functions/Function2;
    move-result-object v0
    invoke-static {v0, p0, p1}, Lq/y;->b(Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-void
.end method
.method public static measured(Landroidx/compose/runtime/Composer;I)V
    .locals 1
    new-instance v0, Lq/z;
    invoke-direct {v0}, Lq/z;-><init>()V
    invoke-static {v0, p0, p1}, Lq/y;->b(Lkotlin/jvm/functions/Function2;Landroidx/compose/runtime/Composer;I)V
    return-void
.end method
.class public Lq/z;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function2;
.method public invoke(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
    .locals 1
    invoke-static {}, Lq/y;->a()Lkotlin/jvm/functions/Function2;
    move-result-object v0
    invoke-interface {p1, p2, v0}, Lq/x;->a(Ljava/lang/Object;Lkotlin/jvm/functions/Function2;)Ljava/util/List;
    return-object p1
.end method
.class public Lq/w;
.super Ljava/lang/Object;
.implements Lkotlin/jvm/functions/Function2;
.method public invoke(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;
    .locals 1
    const/4 v0, 0
    invoke-static {p1, v0}, Lq/y;->ROOT(Landroidx/compose/runtime/Composer;I)V
    return-object p1
.end method
"#;

#[test]
fn content_is_found_in_a_shrunk_build_behind_a_getter_and_in_a_layout_that_composes_it() {
    let content = "new-instance v1, Lsample/shop/Content;
    const/4 v0, 0
    invoke-direct {v1, v0, v9, v9}, Lsample/shop/Content;-><init>(ILjava/lang/Object;Ljava/lang/Object;)V";
    for root in ["themed", "measured"] {
        let source = Source::read("shop")
            .replacing(content, "new-instance v1, Lq/w;\nconst/4 v0, 0\ninvoke-direct {v1}, Lq/w;-><init>()V")
            .with("code.smali", &INDIRECT.replace("ROOT", root));
        let Some(app) = renamed(source).build() else { return };
        let graph = aeting(&[&"graph", &app, &"--kind=screens", &"--format=json"]).json();
        assert_eq!(edges(&graph), EDGES, "{root}");
    }
}

/// The widgets that are tapped in the first scenario for an edited method of `Work`, each by its one attribute.
fn taps(source: &Source, method: &str) -> Option<Vec<String>> {
    let edited = source.clone().replacing(&format!("first {method}"), "second");
    let scenarios = aeting(&[&"scenarios", &source.build()?, &edited.build()?, &"--format=json"]).json();
    assert_eq!(strings(&scenarios[0]["covers"]), [format!("Lsample/shop/Work;->{method}()V")]);
    let steps = items(&scenarios[0]["steps"]).iter();
    let attributes =
        steps.filter_map(|step| step["widget"]["attributes"].as_object()).flat_map(|it| it.values());
    Some(attributes.map(|value| value.as_str().unwrap().to_owned()).collect())
}

#[test]
fn a_scenario_taps_its_way_to_a_changed_handler_or_composable() {
    let source = Source::read("shop");
    let cases: [(_, &[_]); 3] = [
        ("pay", &["cart", "Check out", "Pay"]),
        ("listReviews", &["Offer of the day", "Reviews"]),
        ("refresh", &["Offer of the day", "Reviews", "Refresh"]),
    ];
    for (method, expected) in cases {
        let Some(taps) = taps(&source, method) else { return };
        assert_eq!(taps, expected);
    }
}

#[test]
fn a_test_tag_finds_a_widget_only_where_tags_are_resource_ids() {
    let unpublished = Source::read("shop").replacing("setTestTagsAsResourceId", "setFocused");
    for (source, expected) in [(Source::read("shop"), "@id/filter"), (unpublished, "Filter")] {
        let Some(taps) = taps(&source, "filter") else { return };
        assert_eq!(taps, [expected]);
    }
}

#[test]
fn an_activity_in_which_nothing_is_found_points_to_exploration() {
    let source = Source::read("shop").replacing("packed-switch v0, :cases", "nop");
    let Some(app) = source.build() else { return };
    let ran = aeting(&[&"graph", &app, &"--format=json"]);
    assert!(
        ran.err.contains("sample.shop.Main: Compose") && ran.err.contains("`aeting explore`"),
        "{}",
        ran.err
    );
}
