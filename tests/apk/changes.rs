//! What counts as a change.

use std::fs;

use assembler::{Source, entries, zip};

use crate::{aeting, strings};

/// A name, the list that the method must be in, and its old and new code. Lines are parted by `|`. Each method
/// is `static (II)I`, with the registers v0 to v3.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str)] = &[
    ("debug", "", ".line 1|return p0", ".line 9|return p0"),
    ("width", "", "const/4 v0, 1|return v0", "const v0, 1|return v0"),
    ("resource", "", "const v0, @string/kept|return v0", "const v0, @string/kept|return v0"),
    ("registers", "recompiled", "add-int v0, p0, p1|return v0", "add-int v2, p1, p0|move v1, v2|return v1"),
    ("blocks", "recompiled", "if-lt p0, p1, :a|return p0|:a|return p1", "if-ge p0, p1, :a|return p1|:a|return p0"),
    ("folded", "recompiled", "const v0, 2|mul-int/lit8 v0, v0, 3|return v0", "const v0, 6|return v0"),
    ("switch", "recompiled",
     "sparse-switch p0, :t|return p0|:a|return p1|:t|.sparse-switch|7 -> :a|.end sparse-switch",
     "const v0, 7|if-eq p0, v0, :a|return p0|:a|return p1"),
    ("loop", "recompiled",
     "const v0, 0|:a|if-ge v0, p0, :b|CALL {v0, p1}|add-int/lit8 v0, v0, 1|goto :a|:b|return v0",
     "const v1, 0|goto :b|:a|CALL {v1, p1}|add-int/lit8 v1, v1, 1|:b|if-lt v1, p0, :a|return v1"),
    ("array", "recompiled",
     "const v0, 4|const v1, 5|filled-new-array {v0, v1}, [I|move-result-object v0|KEEP|return p0",
     "const v0, 2|new-array v0, v0, [I|fill-array-data v0, :d|KEEP|return p0|:d|.array-data 4|4|5|.end array-data"),
    ("stores", "recompiled",
     "const v0, 2|new-array v0, v0, [I|const v1, 0|aput p0, v0, v1|CALL {p0, p1}|const v1, 1|aput p1, v0, v1|KEEP|return p0",
     "CALL {p0, p1}|filled-new-array {p0, p1}, [I|move-result-object v0|KEEP|return p0"),
    ("seenEarly", "changed",
     "const v0, 1|new-array v0, v0, [I|KEEP|const v1, 0|aput p0, v0, v1|return p0",
     "filled-new-array {p0}, [I|move-result-object v0|KEEP|return p0"),
    ("padded", "recompiled", "return p0", "int-to-double v0, p0|invoke-static {v0, v1}, Ljava/lang/Double;->isNaN(D)Z|return p0"),
    ("built", "recompiled",
     "new-instance v0, Ljava/lang/Object;|invoke-direct {v0}, Ljava/lang/Object;-><init>()V|if-eqz v0, :a|return p0|:a|return p1",
     "new-instance v0, Ljava/lang/Object;|invoke-direct {v0}, Ljava/lang/Object;-><init>()V|return p0"),
    ("constant", "changed", "const v0, 60000|CALL {v0, p0}|return p0", "const v0, 5000|CALL {v0, p0}|return p0"),
    ("string", "changed", "const-string v0, \"a\"|KEEP|return p0", "const-string v0, \"b\"|KEEP|return p0"),
    ("bound", "changed", "if-lt p0, p1, :a|return p0|:a|CALL {p0, p0}|return p1", "if-le p0, p1, :a|return p0|:a|CALL {p0, p0}|return p1"),
    ("swapped", "changed", "CALL {p0, p1}|return p0", "CALL {p1, p0}|return p0"),
    ("order", "changed", "CALL {p0, p0}|CALL {p1, p1}|return p0", "CALL {p1, p1}|CALL {p0, p0}|return p0"),
    ("otherResource", "changed", "const v0, @string/kept|return v0", "const v0, @string/added|return v0"),
    ("element", "changed",
     "const v0, 4|const v1, 5|filled-new-array {v0, v1}, [I|move-result-object v0|KEEP|return p0",
     "const v0, 2|new-array v0, v0, [I|fill-array-data v0, :d|KEEP|return p0|:d|.array-data 4|5|4|.end array-data"),
    ("caught", "changed", "CALL {p0, p1}|return p0", ":a|CALL {p0, p1}|:b|.catchall {:a .. :b} :c|return p0|:c|return p0"),
    ("division", "changed", "div-int v0, p0, p1|return p0", "return p0"),
    ("halfBuilt", "changed",
     "const v0, 0|const v1, 1|:a|new-array v0, v1, [I|CALL {p0, p1}|const v1, 0|aput p0, v0, v1|:b|.catchall {:a .. :b} :c|:c|KEEP|return p0",
     "const v0, 0|:a|CALL {p0, p1}|filled-new-array {p0}, [I|move-result-object v0|:b|.catchall {:a .. :b} :c|:c|KEEP|return p0"),
    ("composable", "", "const v0, 700123|const-string v1, \"(A.kt:4)\"|TRACE|return p0", "const v0, -90456|const-string v1, \"(A.kt:5)\"|TRACE|return p0"),
    ("step", "changed",
     "const v0, 0|:a|if-ge v0, p0, :b|add-int/lit8 v0, v0, 1|goto :a|:b|return v0",
     "const v1, 0|goto :b|:a|add-int/lit8 v1, v1, 2|:b|if-lt v1, p0, :a|return v1"),
];

pub fn class(name: &str, members: &str) -> String {
    format!(".class L{name};\n.super Ljava/lang/Object;\n{}\n", members.replace('|', "\n"))
}

pub fn method(name: &str, code: &str) -> String {
    let code = regex::Regex::new(r"CALL (\{.*?\})")
        .unwrap()
        .replace_all(code, "invoke-static $1, La/Log;->pair(II)V");
    let code = code.replace("KEEP", "invoke-static {v0}, La/Log;->keep(Ljava/lang/Object;)V");
    let trace = "Landroidx/compose/runtime/ComposerKt;->traceEventStart(IIILjava/lang/String;)V";
    let code = code.replace("TRACE", &format!("invoke-static {{v0, p0, p1, v1}}, {trace}"));
    format!(".method static {name}(II)I|.locals 4|{code}|.end method|")
}

/// A class whose one method makes a lambda for each of these numbers, as D8 compiles it.
fn lambdas(owner: &str, numbers: &[u32]) -> String {
    let (mut makes, mut bodies, mut wrappers) = (String::new(), String::new(), String::new());
    for (position, number) in numbers.iter().enumerate() {
        let (wrapper, body) = (
            format!("sample/tiny/{owner}$$ExternalSyntheticLambda{position}"),
            format!("lambda$make${position}"),
        );
        makes += &format!("new-instance v0, L{wrapper};|KEEP|");
        bodies += &method(&body, &format!("const v0, {number}|return v0"));
        let call = format!("invoke-static {{p0, p1}}, Lsample/tiny/{owner};->{body}(II)I|return p0");
        wrappers += &class(&wrapper, &method("apply", &call));
    }
    class(&format!("sample/tiny/{owner}"), &(method("make", &(makes + "return p0")) + &bodies)) + &wrappers
}

/// A class whose one method makes two anonymous classes, which return these numbers.
fn anonymous(numbers: [u32; 2]) -> String {
    let inner = |at: usize| {
        class(
            &format!("sample/tiny/Swapped${}", at + 1),
            &method("get", &format!("const v0, {}|return v0", numbers[at])),
        )
    };
    let make = "new-instance v0, Lsample/tiny/Swapped$1;|KEEP|new-instance v0, Lsample/tiny/Swapped$2;|KEEP|return p0";
    class("sample/tiny/Swapped", &method("make", make)) + &inner(0) + &inner(1)
}

/// Methods whose own code stays as it is, while an edit to their source lands in what the compiler made for them.
fn indirect(is_new: bool) -> String {
    let edited = if is_new { "B" } else { "A" };
    let helper = |name, code: &str| method(name, code).replacen("static", "static synthetic", 1);
    let calling = |name, helper: &str| {
        method(name, &format!("invoke-static {{p0, p1}}, {helper}(II)I|move-result v0|return v0"))
    };
    let table = "Lsample/tiny/Indirect$1;->$SwitchMap$Mode:[I";
    let switch = |name, key| {
        method(
            name,
            &format!(
                "sget-object v0, {table}|aget v0, v0, p0|sparse-switch v0, :t|return p0|:a|return p1|:t|.sparse-switch|{key} -> :a|.end sparse-switch"
            ),
        )
    };
    let (stepper, step) = if is_new { ("access$110", -1) } else { ("access$108", 1) };
    let outer = [
        calling("stepping", &format!("Lsample/tiny/Indirect;->{stepper}")),
        helper(stepper, &format!("add-int/lit8 v0, p0, {step}|return v0")),
        calling("accessing", "Lsample/tiny/Indirect;->access$000"),
        calling("outlined", "Landroidx/Far$$ExternalSyntheticOutline0;->m"),
        switch("relabelled", 1),
        switch("otherCase", 2),
        helper("access$000", &format!("sget v0, La/Far;->{edited}:I|return v0")),
    ];
    let fill = format!(
        ".method static constructor <clinit>()V|.locals 2|const v0, 3|new-array v0, v0, [I|sput-object v0, {table}|\
         sget-object v1, La/Mode;->{edited}:La/Mode;|sget-object v1, La/Mode;->C:La/Mode;|return-void|.end method"
    );
    class("sample/tiny/Indirect", &outer.concat())
        + &class("sample/tiny/Indirect$1", &fill)
        + &class(
            "androidx/Far$$ExternalSyntheticOutline0",
            &helper("m", &format!("sget v0, La/Far;->{edited}:I|return v0")),
        )
}

fn version(is_new: bool) -> Source {
    let cases: String =
        CASES.iter().map(|&(name, _, old, new)| method(name, if is_new { new } else { old })).collect();
    let only = method(if is_new { "come" } else { "gone" }, "return p0");
    let code = [
        class("sample/tiny/Cases", &(cases + &only)),
        class("okhttp3/Library", &method("edited", if is_new { "return p0" } else { "return p1" })),
        lambdas("Inserted", if is_new { &[7, 1, 2] } else { &[1, 2] }),
        indirect(is_new),
        anonymous(if is_new { [2, 1] } else { [1, 2] }),
        lambdas("Traded", if is_new { &[2, 1] } else { &[1, 2] }),
        lambdas("Edited", if is_new { &[1, 3] } else { &[1, 2] }),
    ];
    // A new string renumbers the resources after it.
    let added = if is_new { r#"<string name="added">A</string>"# } else { "" };
    let strings = format!(r#"<resources>{added}<string name="kept">K</string></resources>"#);
    Source::of_code(&code.concat()).with("res/values/strings.xml", &strings)
}

#[test]
fn meaning_is_compared_and_form_is_not() {
    let (Some(old), Some(new)) = (version(false).build(), version(true).build()) else { return };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    let lists = changes.as_object().unwrap();
    assert!(lists.keys().eq([
        "added",
        "changed",
        "removed",
        "recompiled",
        "libraries",
        "unanalysed",
        "unreliable"
    ]));
    assert!(lists.values().all(|list| strings(list).is_sorted()));
    let others = [("come", "added", "", ""), ("gone", "removed", "", "")];
    for &(name, expected, ..) in CASES.iter().chain(&others) {
        let descriptor = format!("Lsample/tiny/Cases;->{name}(II)I");
        let found = lists.iter().find(|(_, list)| strings(list).contains(&&*descriptor));
        assert_eq!(found.map_or("", |(list, _)| list), expected, "{name}");
    }
}

#[test]
fn renumbered_lambdas_are_no_change_and_an_edited_one_is() {
    let (Some(old), Some(new)) = (version(false).build(), version(true).build()) else { return };
    let text = aeting(&[&"changes", &old, &new]).text().replace("Lsample/tiny/", "");
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.contains("Cases") && !line.contains("Indirect") && line.contains("->"))
        .collect();
    let expected = [
        "added    Inserted$$ExternalSyntheticLambda0;-><init>()V",
        "added    Inserted$$ExternalSyntheticLambda0;->apply(II)I",
        "added    Inserted;->lambda$make$0(II)I",
        "changed  Edited;->lambda$make$1(II)I",
        "changed  Inserted;->make(II)I",
        "changed  Swapped$1;->get(II)I",
        "changed  Swapped$2;->get(II)I",
        "changed  Traded;->lambda$make$0(II)I",
        "changed  Traded;->lambda$make$1(II)I",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn an_edit_that_lands_in_generated_code_shows_in_its_own_method() {
    let (Some(old), Some(new)) = (version(false).build(), version(true).build()) else { return };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    let changed = strings(&changes["changed"]).into_iter();
    let names: Vec<_> =
        changed.filter_map(|method| method.strip_prefix("Lsample/tiny/Indirect;->")).collect();
    let expected = ["access$000", "access$110", "accessing", "outlined", "relabelled", "stepping"];
    assert_eq!(names, expected.map(|name| format!("{name}(II)I")));
}

#[test]
fn an_app_in_the_namespace_of_a_library_has_code_of_its_own() {
    let build = |code| {
        let classes = ["androidx/samples/tiny/Own", "androidx/core/Library"]
            .map(|name| class(name, &method("edited", code)));
        let app = Source::of_code(&classes.concat()).replacing("sample.tiny", "androidx.samples.tiny.debug");
        app.replacing(
            "</application>",
            r#"<activity android:name="androidx.samples.tiny.Own"/></application>"#,
        )
        .build()
    };
    let (Some(old), Some(new)) = (build("return p0"), build("return p1")) else { return };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    assert_eq!(strings(&changes["changed"]), ["Landroidx/samples/tiny/Own;->edited(II)I"]);
}

#[test]
fn a_library_counts_only_when_its_package_is_named() {
    let (Some(old), Some(new)) = (version(false).build(), version(true).build()) else { return };
    assert!(!aeting(&[&"changes", &old, &new]).text().contains("Library"));
    let changes = aeting(&[&"changes", &old, &new, &"--package=okhttp3", &"--format=json"]).json();
    assert_eq!(strings(&changes["changed"]), ["Lokhttp3/Library;->edited(II)I"]);
    let mistyped = aeting(&[&"changes", &old, &new, &"--package=okhttp4"]);
    assert!(mistyped.status == 2 && mistyped.err.contains("okhttp4"));
}

#[test]
fn code_in_a_split_or_a_second_dex_file_counts() {
    let feature = Source::of_code(&class("sample/tiny/Feature", &method("extra", "return p0")));
    let feature = feature.replacing("package=", r#"split="feature" package="#);
    let (Some(base), Some(feature)) = (version(false).build(), feature.build()) else { return };
    let folder = tempfile::tempdir().unwrap();
    let [splits, bundle, multidex] = ["splits", "app.apks", "multi.apk"].map(|name| folder.path().join(name));
    let files = [("base.apk", &base), ("split_feature.apk", &feature)]
        .map(|(name, apk)| (name.to_owned(), fs::read(apk).unwrap()));
    fs::create_dir(&splits).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(splits.join(name), bytes).unwrap());
    fs::write(&bundle, zip(&files)).unwrap();
    let second = ("classes2.dex".to_owned(), entries(&feature).pop().unwrap().1);
    fs::write(&multidex, zip(&[entries(&base), vec![second]].concat())).unwrap();
    for new in [splits.join("base.apk"), splits, bundle, multidex] {
        let changes = aeting(&[&"changes", &base, &new, &"--format=json"]).json();
        assert_eq!(
            strings(&changes["added"]),
            ["Lsample/tiny/Feature;-><init>()V", "Lsample/tiny/Feature;->extra(II)I"]
        );
    }
    assert!(aeting(&[&"changes", &base, &feature]).err.contains("without its base"));
}
