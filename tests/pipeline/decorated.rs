//! Reading page objects that have decorators.

use serde_json::json;

use crate::workspace::Workspace;

#[test]
fn decorators_are_known_under_any_import_and_names_through_constants() {
    let names = "from enum import Enum\nAPP = 'app'\nclass Names(Enum):\n    C = APP + '.c'\n";
    let pages = r#"
import framework as fw
import names
from framework import go_to as leads, page_object as screen
from names import *
goes = leads

@screen(f"{APP}.a")
class A:
    @leads("app.b")
    def aliased(self): ...
    @fw.log
    @fw.nav.go_to(names.Names.C.value)
    async def qualified(self): ...

@fw.page_object(name="%s.b" % APP)
class B:
    NEXT = "app.c"
    @goes(NEXT)
    def assigned(self): ...
    @go_to(page=A)
    def by_class(self): ...

if True:
    @page_object("app.c")
    class C:
        @go_to("app.a")
        @go_to("app.b")
        def either(self): ...
"#;
    let links = Workspace::new(&[("p/names.py", names), ("p/pages.py", pages)]).json("links p");
    let expected = json!({
        "app.a-app.b": "aliased", "app.a-app.c": "qualified", "app.b-app.c": "assigned", "app.b-app.a": "by_class",
        "app.c-app.a": "either", "app.c-app.b": "either",
    });
    assert_eq!(links, expected);
}

#[test]
fn links_are_inherited_as_python_inherits_methods() {
    let bases = "
class Root:
    @go_to('home')
    def up(self): ...
    @go_to('help')
    def help(self): ...
class Left(Root): ...
class Right(Root):
    @go_to('menu')
    def up(self): ...
";
    let pages = "
from shared import bases as b
from shared.bases import Right as R
@page_object('home')
class Home: ...
@page_object('help')
class Help: ...
@page_object('menu')
class Menu: ...
@page_object('diamond')
class Diamond(b.Left, R):
    def help(self): ...
class Loop(Loop): ...
";
    let workspace = Workspace::new(&[("shared/bases.py", bases), ("p/pages.py", pages)]);
    assert_eq!(workspace.json("links p"), json!({"diamond-menu": "up"}));
}

#[test]
fn the_most_specific_variant_that_fits_the_device_wins() {
    let variants = [
        ("any", ""),
        ("nine", "android='9'"),
        ("modern", "android_version='>=10,<14'"),
        ("nine_in_brazil", "android=9, region=['BR', 'AR']"),
        ("carrier", "carrier='Tel', model='X1', region='US'"),
        ("two", "version='2'"),
        ("two_one", "version='2.1'"),
        ("old_api", "max_sdk=22"),
    ];
    let class = |(method, metadata): &(&str, &str)| {
        format!(
            "@page_object('a', {metadata})\nclass C{method}:\n    window='app/.A'\n    @go_to('b')\n    def {method}(self): ...\n"
        )
    };
    let pages = variants.iter().map(class).collect::<String>() + "@page_object('b')\nclass B: ...\n";
    let workspace = Workspace::new(&[("p/pages.py", &pages)]);
    let cases = [
        (json!({}), "any"),
        (json!({"android": "8.1"}), "any"),
        (json!({"android": 9, "region": "US"}), "nine"),
        (json!({"sdk": 28, "region": "br"}), "nine_in_brazil"),
        (json!({"android": "13"}), "modern"),
        (json!({"android": "14"}), "any"),
        (json!({"android": "13", "carrier": "Tel", "model": "X1", "region": "US"}), "carrier"),
        (json!({"version": "2.0.5"}), "two"),
        (json!({"apps": {"app": "2.1.7-beta"}, "version": "3"}), "two_one"),
        (json!({"version": "2.10"}), "two"),
        (json!({"android": "5.0"}), "old_api"),
    ];
    for (profile, method) in cases {
        workspace.write("device.json", profile.to_string());
        assert_eq!(workspace.json("links p --device device.json"), json!({"a-b": method}), "{profile}");
    }
}

#[test]
fn a_page_for_another_device_goes_with_its_links() {
    let pages = "
@page_object('a')
class A:
    @go_to('b')
    def b(self): ...
@page_object('b', model='Big')
class B: ...
";
    let workspace = Workspace::new(&[("p/pages.py", pages), ("small.json", r#"{"model": "Small"}"#)]);
    let ran = workspace.run("links p --device small.json");
    assert_eq!((ran.out.trim(), ran.err.as_str()), ("{\n}", ""));
}

#[test]
fn flags_survive_the_link_structure() {
    let workspace = Workspace::new(&[]);
    workspace.ok("links SHOP/decorated --out links.json");
    for pages in ["SHOP/decorated", "links.json"] {
        let route =
            |options: &str| workspace.ok(&format!("route {pages} --from shop.home --to shop.cart {options}"));
        let logging_in = "shop.home.open_login()\nshop.login.log_in(\"ada\")\nshop.home.open_cart()\n";
        assert_eq!(route(""), logging_in);
        assert_eq!(route("--given logged_in"), "shop.home.open_cart()\n");
        assert_eq!(route("--given online --requires !online"), format!("{logging_in}device.wifi_off()\n"));
    }
}

#[test]
fn files_are_read_as_people_save_them() {
    let clean = crate::thesis::workspace().ok("links pages");
    let text = crate::thesis::PAGES;
    let utf16: Vec<_> = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let forms = [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace("    ", "\t").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        [b"# caf\xe9\n", text.as_bytes()].concat(),
        utf16,
    ];
    for form in forms {
        let workspace = Workspace::new(&[
            ("pages/.hidden/x.py", "("),
            ("pages/venv/pyvenv.cfg", ""),
            ("pages/venv/x.py", "("),
        ]);
        workspace.write("pages/sample.py", form);
        assert_eq!(workspace.ok("links pages"), clean);
        assert_eq!(workspace.ok("links pages/sample.py"), clean);
    }
}

#[test]
fn circular_and_deep_code_gets_an_answer() {
    let doubling: String = (0..60).map(|n| format!("N{} = N{n} + N{n}\n", n + 1)).collect();
    let pages = format!(
        "from p import *\nX = Y\nY = X\nN0 = 'n'\n{doubling}@page_object('a')\nclass A:\n    @go_to(X, N60)\n    def m(self): ...\n"
    );
    let workspace = Workspace::new(&[("p/__init__.py", &pages)]);
    workspace.expect("links p", 0, &["cannot be read without running"]);
    let nested = format!(
        "def f(x): return x + x\n@page_object({}'n'{})\nclass B: ...",
        "f(".repeat(40),
        ")".repeat(40)
    );
    workspace.write("p/deep.py", nested);
    workspace.expect("links p", 2, &["can be read without running"]);
    for deep in ["[".repeat(20_000) + &"]".repeat(20_000), "1+".repeat(20_000) + "1"] {
        workspace.write("p/deep.py", format!("x = {deep}"));
        workspace.expect("links p", 2, &["deep.py:1:", "nests more than"]);
    }
}

#[test]
fn names_may_be_put_together_and_actions_marked_in_other_ways() {
    let code = r#"
class Flag(StrEnum):
    IN = auto()
@page_object("{}.{name}".format("app", name="a"))
class A:
    @go_to(".".join(["app", "b"]), requires=[Flag.IN, "!wifi"])
    def m(self): ...
    @go_to(sets=["in"])
    def log_in(self): ...
class Pages:
    @page_object("%s.%s" % ("app", "b"))
    class B: ...
class Phone:
    @action(clears=["wifi"])
    def wifi_off(self): ...
"#;
    let route = Workspace::new(&[("p/m.py", code)]).ok("route p --from app.a --to app.b --given wifi");
    assert_eq!(route, "app.a.log_in()\ndevice.wifi_off()\napp.a.m()\n");
}

#[test]
fn a_profile_is_read_as_people_type_it() {
    let code = "@page_object('a')\nclass A:\n @go_to('b')\n def m(s): ...\n@page_object('b', android='9+')\nclass B: ...";
    let workspace = Workspace::new(&[("p/m.py", code)]);
    for (profile, links) in
        [(r#"{"Android Version": 8}"#, 0), (r#"{"sdk": "27"}"#, 0), (r#"{"sdk": "28"}"#, 1)]
    {
        workspace.write("d.json", profile);
        assert_eq!(workspace.json("links p --device d.json").as_object().unwrap().len(), links, "{profile}");
    }
}
