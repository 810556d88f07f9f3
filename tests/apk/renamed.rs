//! Builds that R8 has renamed, compared without their mappings.

use std::path::PathBuf;

use regex::{Captures, Regex};
use serde_json::Value;

use assembler::Source;

use crate::{aeting, strings};

/// `{0}` to `{3}` stand for the names that R8 chooses, of classes and of members alike.
const APP: &str = "
.class Lsample/tiny/Main;\n.super Ljava/lang/Object;
.method static start(Lp/{0};)I\n.locals 1
invoke-interface {p0}, Lp/{0};->{0}()I\ninvoke-static {}, Lp/{2};->{0}()I\ninvoke-interface {p0}, Lp/{0};->{1}()I
sget v0, Lp/{2};->{2}:I # read\nreturn v0\n.end method
.class interface abstract Lp/{0};\n.super Ljava/lang/Object;
.method public abstract {0}()I\n.end method
.method public abstract {1}()I\n.end method
.class Lp/{1};\n.super Ljava/lang/Object;\n.implements Lp/{0};
.method public {0}()I\n.locals 1\nconst v0, 10\nreturn v0\n.end method
.method public {1}()I\n.locals 1\nconst v0, 11\nreturn v0\n.end method
.class Lp/{3};\n.super Ljava/lang/Object;
.method static {0}()V\n.locals 1\nconst v0, 30\nsput v0, Lp/{2};->{2}:I\nsput v0, Lp/{2};->{3}:I\nreturn-void\n.end method
.class Lp/{2};\n.super Ljava/lang/Object;\n.field static {2}:I\n.field static {3}:I
.method static {0}()I\n.locals 1\nconst v0, 20\nreturn v0\n.end method
.method static {1}()I\n.locals 1\nconst v0, 21\nreturn v0\n.end method
";

fn build(code: &str, names: [&str; 4]) -> Option<PathBuf> {
    let name = |number: &Captures| names[number[1].parse::<usize>().unwrap()];
    Source::of_code(&Regex::new(r"\{(\d)\}").unwrap().replace_all(code, name)).build()
}

fn builds(edited: &str) -> Option<[PathBuf; 2]> {
    Some([build(APP, ["a", "b", "c", "d"])?, build(edited, ["d", "c", "a", "b"])?])
}

fn changes(edited: &str) -> Option<Value> {
    let [old, new] = builds(edited)?;
    Some(aeting(&[&"changes", &old, &new, &"--format=json"]).json())
}

fn to_cover(changes: &Value) -> Vec<&str> {
    [strings(&changes["added"]), strings(&changes["changed"])].concat()
}

#[test]
fn renaming_and_moving_a_static_method_change_nothing() {
    let method = ".method static {1}()I\n.locals 1\nconst v0, 21\nreturn v0\n.end method\n";
    let moved = APP.replace(method, "").replace(".class Lp/{2};", &format!("{method}.class Lp/{{2}};"));
    let Some(found) = changes(&moved) else { return };
    assert!(to_cover(&found).is_empty() && strings(&found["removed"]).is_empty(), "{found}");
}

#[test]
fn parameters_may_be_reordered_but_not_exchanged() {
    let build = |prototype: &str, [number, text]: [&str; 2], arguments: &str| {
        let callee = format!(
            ".method static e({prototype})V\n.locals 0\nsput {number}, Lp/{{2}};->{{2}}:I\nthrow {text}\n.end method
            .method static f(ILjava/lang/Error;I)V\n.locals 0
            invoke-static {{{arguments}}}, Lp/{{2}};->e({prototype})V\nreturn-void\n.end method\n"
        );
        build(&(APP.to_owned() + &callee), ["a", "b", "c", "d"])
    };
    let Some(old) = build("IILjava/lang/Error;", ["p0", "p2"], "p0, p2, p1") else { return };
    for (arguments, expected) in [("p1, p0, p2", 0), ("p1, p2, p0", 1)] {
        let new = build("Ljava/lang/Error;II", ["p1", "p0"], arguments).unwrap();
        let found = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
        assert_eq!(to_cover(&found).len(), expected, "{found}");
    }
}

#[test]
fn an_edit_is_never_paired_away() {
    let swapped = APP.replace("v0, 10", "v0, x").replace("v0, 11", "v0, 10").replace("v0, x", "v0, 11");
    for (edited, most) in [
        (APP.replace("v0, 20", "v0, 22"), 1),
        (APP.replace("v0, 20", "v0, 21"), 1),
        (APP.replace("{2}:I # read", "{3}:I"), 1),
        (APP.replace("Lp/{2};->{0}()I", "Lp/{2};->{1}()I"), 1),
        (swapped, 2),
    ] {
        let Some(found) = changes(&edited) else { return };
        assert!((1..=most).contains(&to_cover(&found).len()), "{found}\n{edited}");
    }
}

#[test]
fn a_new_library_is_summed_up_but_not_a_class_that_the_app_constructs_too() {
    let code = "
.class Landroidx/work/Starter;\n.super Ljava/lang/Object;
.method static start()V\n.locals 1\nnew-instance v0, Lq/a;\nnew-instance v0, Lq/b;\nreturn-void\n.end method
.class Lq/a;\n.super Ljava/lang/Object;
.method public run()V\n.locals 1\nconst v0, 40\nreturn-void\n.end method
.class Lq/b;\n.super Ljava/lang/Object;
.method public run()V\n.locals 1\nconst v0, 41\nreturn-void\n.end method
";
    let Some(found) = changes(&(APP.replace("# read", "\nnew-instance p0, Lq/b;") + code)) else { return };
    let listed = to_cover(&found);
    assert!(listed.contains(&"Lq/b;->run()V") && !listed.contains(&"Lq/a;->run()V"), "{found}");
    assert!(found["libraries"]["androidx"].as_u64() > Some(2), "{found}");
}

#[test]
fn builds_that_hardly_pair_need_their_mappings() {
    let constructor = ".method constructor <init>()V\n.locals 1\nconst v0, 7\nreturn-void\n.end method\n";
    let edited =
        APP.replace("const v0, ", "const v0, 9").replace(".class ", &format!("{constructor}.class "));
    let Some([old, new]) = builds(&edited.replacen(constructor, "", 1)) else { return };
    let ran = aeting(&[&"changes", &old, &new]);
    assert!(
        ran.status == 2 && ran.err.contains("can be paired") && ran.err.contains("--mapping"),
        "{}",
        ran.err
    );
}
