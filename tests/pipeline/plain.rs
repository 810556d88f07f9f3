//! Reading ordinary page classes, and their settings.

use serde_json::json;

use crate::workspace::{Workspace, has};

const BASE: &str = "
class BasePage:
    def __init__(self, driver):
        self.driver = driver
    def open(self, page):
        return page(self.driver)
    def wait(self) -> 'BasePage':
        return self
";

#[test]
fn a_method_that_returns_another_page_is_a_link() {
    let methods = [
        "def m(self): return Cart(self.driver)",
        "def m(self): return shop.cart.CartPage(self.driver)",
        "def m(self):\n        from .cart import CartPage as Local\n        return Local(self.driver)",
        "def m(self):\n        page = Cart(self.driver)\n        page.wait()\n        return page",
        "def m(self): return Cart(self.driver).wait()",
        "def m(self): return self._cart()\n    def _cart(self): return Cart(self.driver)",
        "def m(self): return self.open(Cart)",
        "def m(self): return self.app.get_page('CartPage')",
        "def m(self, go=True): return Cart(self.driver) if go else self",
        "def m(self): return self.make(Cart)\n    def make(self, cls) -> BasePage: return cls(self.driver)",
        "def m(self): return self.make(page=Cart)\n    def make(self, page) -> BasePage: ...",
        "def m(self, then=Cart): return then(self.driver)",
        "def m(self): return self.ALL['a'](self.driver)\n    ALL = {'a': Cart, 'b': BasePage}",
        "def m(self):\n        self.next = Cart(self.driver)\n        return self.next",
        "async def m(self): return await (page := Cart(self.driver)).wait()",
        "def m(self): return Cart(self.driver).wait_for_page_to_load()",
        "def m(self) -> Next: ...\nNext = Union['Cart', None]",
        "def m(self) -> Next: ...\ntype Next = Cart",
        "def m(self) -> 'typing.Optional[Cart]': ...",
        "def m(self) -> Cart: ...",
        "def m(self) -> 'CartPage': return self.somewhere()",
        "def m(self) -> Optional['Cart']: ...",
        "def m(self) -> Cart | None: ...",
        "def m(self) -> 'shop.cart.CartPage | None': ...",
        "def m(self): ...\n    @property\n    def edges(self): return {'CartPage': self.m}",
    ];
    let cart = "from shop.base import *\nclass CartPage(BasePage): ...";
    let workspace = Workspace::new(&[("shop/base.py", BASE), ("shop/cart.py", cart)]);
    for method in methods {
        let imports = "import shop.cart\nfrom .base import BasePage\nfrom shop.cart import CartPage as Cart";
        workspace.write("shop/home.py", format!("{imports}\nclass Home(BasePage):\n    {method}\n"));
        assert_eq!(workspace.json("links shop"), json!({"Home-CartPage": "m"}), "{method}");
    }
}

#[test]
fn other_methods_and_classes_give_no_links() {
    let code = "
@dataclass
class User:
    name: str
    def greet(self): return self.name
class CartPage(BasePage): ...
class HomePage(BasePage):
    def stay(self): return self
    def again(self): return HomePage(self.driver)
    def user(self) -> User: return User('ada')
    def all(self) -> list[CartPage]: ...
    def get_cart(self): return CartPage(self.driver)
    def _private(self): return CartPage(self.driver)
    def at(self, page): return self.driver.current_activity == page.ACTIVITY
    def in_cart(self): return self.at(CartPage)
    def on_cart(self): return self.driver.is_showing(CartPage)
    def names(self) -> 'list[CartPage]': ...
    def forever(self): return self.forever()
    @property
    def cart(self): return CartPage(self.driver)
class TestHomePage:
    def test_it(self): return HomePage(None)
";
    let workspace = Workspace::new(&[("p/pages.py", &format!("{BASE}{code}"))]);
    workspace.expect("lint p", 1, &["pages: 2, links: 0"]);
}

#[test]
fn pages_are_known_by_what_they_do_whatever_they_are_called() {
    let suites = [
        "class A:\n def __init__(self, app): ...\n def m(self): return B(self.app)\nclass B(A):\n m = None",
        "@dataclass\nclass A:\n driver: object\n def m(self): return B(self.driver)\n@dataclass\nclass B:\n driver: object",
        "class A(Robot):\n def m(self): return B(self.driver)\nclass B(Robot): ...",
        "class A:\n def m(self):\n  d(text='x').click()\n  return B()\nclass B:\n def n(self): d(text='y').click()",
        "class Base:\n def __init__(self, driver): ...\n def click(self, *at): ...\nclass A(Base):\n def m(self): return B(1)\nclass B(Base): ...",
        "class All:\n class A(BasePage):\n  def m(self): return All.B(self.driver)\n class B(BasePage): ...",
        "class App:\n def __init__(self, driver): self.b = B(self)\nclass A(Page):\n def m(self): return self.app.b\nclass B(Page): ...",
    ];
    let workspace = Workspace::new(&[]);
    for code in suites {
        workspace.write("p/m.py", code);
        assert_eq!(workspace.json("links p"), json!({"A-B": "m"}), "{code}");
    }
}

#[test]
fn a_method_that_returns_through_super_stays_on_its_page() {
    let code =
        "class ListPage(BasePage): ...\nclass CartPage(ListPage):\n    def wait(self): return super().wait()";
    assert_eq!(Workspace::new(&[("p/m.py", &format!("{BASE}{code}"))]).json("links p"), json!({}));
}

#[test]
fn a_page_has_the_links_of_its_parts_unless_they_must_be_opened() {
    let code = "
class TabBar(BasePage):
    def cart(self): return CartPage(self.driver)
class Drawer(BasePage):
    def help(self): return HelpPage(self.driver)
class HomePage(BasePage):
    def __init__(self, driver):
        self.tabs = TabBar(driver)
        self.drawer = Drawer(driver)
    def menu(self): return self.drawer
class CartPage(BasePage): ...
class HelpPage(BasePage): ...
";
    let links = Workspace::new(&[("p/m.py", &format!("{BASE}{code}"))]).json("links p --all");
    assert_eq!(
        links,
        json!({"HomePage-CartPage": "tabs.cart", "HomePage-Drawer": "menu", "Drawer-HelpPage": "help"})
    );
}

#[test]
fn settings_are_found_from_the_folder_above_theirs() {
    let route = Workspace::new(&[]).ok("route SHOP/plain --to CartPage");
    has(&route, &["LoginPage.log_in(\"ada\")"]);
}

#[test]
fn an_element_that_navigates_is_a_link_of_its_page() {
    let code = "
class Button:
    def __init__(self, driver, **where): ...
    def navigate(self): return None
    def click(self): return self.navigate()
class WalletTab(Button):
    def navigate(self): return WalletView(self.driver)
class WalletView:
    def __init__(self, driver): ...
class HomeView:
    def __init__(self, driver):
        self.tab = WalletTab(driver, accessibility_id='wallet')
        self.other = Button(driver, id='x')
    def pay(self):
        wallet = self.tab.click()
        return wallet
";
    let links = Workspace::new(&[("p/views.py", code)]).json("links p --all");
    assert_eq!(links, json!({"HomeView-WalletView": ["pay", "tab.click"]}));
}

fn scenario(window: &str, attributes: serde_json::Value) -> String {
    json!({"steps": [{"source": window, "action": "onClick", "widget": {"attributes": attributes}}]})
        .to_string()
}

#[test]
fn widgets_are_found_in_each_way_that_suites_spell_them() {
    let members = [
        ("w = (By.ID, 'app:id/ok')", ".w.click()"),
        ("w = ('xpath', \"//android.widget.Button[@text='OK']\")", ".w.click()"),
        ("w = (AppiumBy.ANDROID_UIAUTOMATOR, 'new UiSelector().text(\"OK\")')", ".w.click()"),
        ("w = {'resource-id': 'app:id/ok', 'text': 'ok'}", ".w.click()"),
        ("@property\n    def w(self): return self.driver(resourceId='app:id/ok')", ".w.click()"),
        (
            "@property\n    def w(self): return self.list.scroll_to_element({'content-desc': 'Accept'})",
            ".w.click()",
        ),
        ("def w(self): self.driver.find_element_by_accessibility_id('Accept').click()", ".w()"),
        ("_OK = (By.ID, 'ok')\n    def w(self): self.driver.find_element(*self._OK).click()", ".w()"),
        ("def w(self):\n        log('x')\n        self.find_and_click((By.ID, 'ok'))", ".w()"),
        (
            "def w(self): self._by('ok').click()\n    def _by(self, name): return self.d(resourceId=f'app:id/{name}')",
            ".w()",
        ),
        ("class At:\n        OK = (By.ID, 'ok')\n    def w(self): self.find(self.At.OK).click()", ".w()"),
        (
            "@property\n    def w(self): return self.get({'text': 'OK'})\n    def get(self, at) -> 'Element': ...\nclass Element: ...",
            ".w.click()",
        ),
        ("w = (By.ID, 'app:id/not_ok')", ".widget(id=\"ok\""),
        ("w = (By.XPATH, \"//*[@text='OK']/../Button\")", ".widget(id=\"ok\""),
        (
            "def w(self):\n        self.d(text='Wipe').click()\n        self.d(text='OK').click()",
            ".widget(id=\"ok\"",
        ),
    ];
    let widget =
        json!({"android:id": "@+id/ok", "android:text": "OK", "android:contentDescription": "Accept"});
    let workspace = Workspace::new(&[("s.json", &scenario("app/.Home", widget))]);
    for (member, call) in members {
        workspace.write(
            "p/home.py",
            format!("{BASE}class Home(BasePage):\n    window = 'app/.Home'\n    {member}\n"),
        );
        workspace.ok("generate --pages p --scenarios s.json --out out");
        has(&workspace.read(&format!("out/{}", workspace.tests("out")[0])), &[call]);
    }
}

const MUTE: &str = "
class MenuPage:
    def pick(self, name): ...
class LoginPage:
    def __init__(self, d): ...
    def log_in(self, user, password): return HomePage()
class HomePage: ...
";

#[test]
fn settings_give_what_code_cannot_tell() {
    let settings = r#"
entry = "MenuPage"
pages.MenuPage.window = "app/.Menu"
pages.HomePage.window = "Home"
links = [
  { from = "MenuPage", method = "pick", to = "LoginPage", args = ["Log in"] },
  { from = "MenuPage", method = "pick", to = "HomePage", args = ["Home"], requires = "known" },
  { from = "LoginPage", method = "log_in", args = ["ada"], kwargs.password.env = "SECRET", sets = ["known"] },
]
"#;
    let conftest = "import pytest\n@pytest.fixture(name='appium_driver')\ndef make(): ...\n";
    let home = scenario("app/app.ui.Home", json!({"android:text": "x"}));
    let workspace = Workspace::new(&[
        ("p/m.py", MUTE),
        ("p/aeting.toml", settings),
        ("conftest.py", conftest),
        ("s.json", &home),
    ]);
    assert_eq!(
        workspace.ok("route p --from MenuPage --to HomePage --given known"),
        "MenuPage.pick(\"Home\")\n"
    );
    workspace.ok("generate --pages p --scenarios s.json --out out");
    let test = workspace.read("out/test_home_page_x.py");
    let parts = [
        "import os\n",
        "from m import LoginPage\n",
        "def test_missions(self, appium_driver):",
        "self.device.on(MenuPage()).pick(\"Log in\")",
        "self.device.on(LoginPage(self.driver)).log_in(\"ada\", password=os.environ[\"SECRET\"])",
    ];
    has(&test, &parts);
    assert!(!test.contains("_aeting.fixtures"), "the fixture is in scope");
}

#[test]
fn a_link_without_its_arguments_is_routed_but_never_called() {
    let settings = "entry = 'LoginPage'\npages.HomePage.window = 'app/.Home'";
    let home = scenario("app/.Home", json!({"android:text": "x"}));
    let workspace = Workspace::new(&[("p/m.py", MUTE), ("p/aeting.toml", settings), ("s.json", &home)]);
    workspace.expect("route p --to HomePage", 0, &["LoginPage.log_in(user=..., password=...)"]);
    workspace.expect(
        "generate --pages p --scenarios s.json --out out",
        0,
        &["needs arguments for LoginPage.log_in"],
    );
    assert!(!workspace.read("out/test_home_page_x.py").contains(".log_in("));
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_place() {
    let cases = [
        ("\nentyr = 'MenuPage'", "aeting.toml:2:1: unknown field `entyr`"),
        ("entry = 'MenuPag'", "aeting.toml:1:9: there is no page `MenuPag`; did you mean `MenuPage`?"),
        (
            "[[links]]\nfrom = 'MenuPage'\nmethod = 'pik'",
            "aeting.toml:3:10: `MenuPage` has no method `pik`; did you mean `pick`?",
        ),
        (
            "[[links]]\nfrom = 'MenuPage'\nmethod = 'pick'\nset = ['x']",
            "aeting.toml:4:1: unknown field `set`",
        ),
        (
            "[[links]]\nfrom = 'MenuPage'\nmethod = 'pick'\nsets = 'x'\nclears = 'x'",
            "`x` is both set and cleared",
        ),
        ("[pages.HomePage.widgets.ok]\nrequires = ['x']", "the code has no widget `ok`"),
        ("fixture = 'a b'", "cannot be the name of a fixture"),
        ("version = 2", "format 2 is newer"),
        ("entry = ", "aeting.toml:1:"),
    ];
    let workspace = Workspace::new(&[("p/m.py", MUTE)]);
    for (settings, message) in cases {
        workspace.write("p/aeting.toml", settings);
        workspace.expect("links p", 2, &[message]);
    }
}

#[test]
fn init_drafts_settings_that_load_and_never_replaces_any() {
    let home = scenario("app/.HomeActivity", json!({}));
    let workspace = Workspace::new(&[("p/m.py", MUTE), ("s.json", &home)]);
    workspace.expect("init p -o -", 0, &["entry = \"LoginPage\""]);
    workspace.ok("init p --scenarios s.json");
    let draft = workspace.read("p/aeting.toml");
    let parts = [
        "entry = \"HomePage\"",
        "[pages.HomePage]\nwindow = \"app/app.HomeActivity\"",
        "# args = [\"<user>\", \"<password>\"]",
    ];
    has(&draft, &parts);
    assert_eq!(
        workspace.json("links p --all"),
        json!({"LoginPage-HomePage": "log_in", "*-HomePage": "launch_app"})
    );
    workspace.expect("init p", 2, &["already exists"]);
    assert_eq!(workspace.read("p/aeting.toml"), draft);
}

#[test]
fn classes_of_one_name_are_told_apart_by_their_modules() {
    let workspace = Workspace::new(&[
        ("p/new.py", "import old\nclass HomePage:\n    def back(self): return old.HomePage()"),
        ("p/old.py", "class HomePage: ..."),
    ]);
    assert_eq!(workspace.json("links p"), json!({"new.HomePage-old.HomePage": "back"}));
}
