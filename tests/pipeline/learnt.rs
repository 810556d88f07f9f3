//! Links that a plain suite's own tests show.

use serde_json::json;

use crate::workspace::{Workspace, has};

const PAGES: &str = "
class BasePage:
    def __init__(self, driver): self.driver = driver
    def click(self, name): self.driver.find_element('id', name).click()
    def is_shown(self): return self.driver.current_activity
class HomePage(BasePage):
    def open_basket(self): self.click('basket')
    def scroll(self): self.driver.swipe(0, 9, 0, 0)
    def drag(self): TouchAction(self.driver).press(x=0).move_to(x=9).perform()
    def unlock(self, pin):
        for digit in pin: self.click(digit)
    def open_keyboard_settings(self): self.click('keys')
    def add_item(self): self.click('add')
    def tap_help_icon(self): self.click('help')
    def pick(self, name): self.click(name)
    def log_in(self, password):
        self.driver.find_element('id', 'password').send_keys(password)
        self.click('go')
class BasketPage(BasePage):
    TITLE = 'Basket'
    def open(self): self.click('basket')
    def click_basket(self): self.click('basket')
    def type_card_no(self): self.driver.find_element('id', 'card').send_keys('1')
    def add_one(self): self.click('plus')
    def close(self): tap(self.driver, 'close')
    def pay(self): self.driver.find_element('id', 'pay').click()
class HelpPage(BasePage):
    def open_from_home(self): self.click('help')
    def open(self): self.click('help')
class TabBarPage(BasePage):
    def show_help(self): self.click('help')
def tap(driver, name): driver.find_element('id', name).click()
";

const FIXTURES: &str = "
from pages.screens import *
@pytest.fixture
def driver(): ...
@pytest.fixture
def home(driver): return HomePage(driver)
@pytest.fixture
def basket(driver): yield BasketPage(driver)
";

/// A suite with one test, whose statements are separated by `|`.
fn suite(test: &str) -> Workspace {
    let test = format!(
        "from pages.screens import *\ndef test_it(driver, home, basket):\n    {}\n",
        test.replace('|', "\n    ")
    );
    Workspace::new(&[
        ("app/pages/screens.py", PAGES),
        ("app/fixtures/all.py", FIXTURES),
        ("app/conftest.py", "pytest_plugins = ('fixtures.all',)"),
        ("app/tests/test_it.py", &test),
    ])
}

#[test]
fn a_click_before_the_use_of_another_page_is_a_link() {
    for test in [
        "HomePage(driver).open_basket()|BasketPage(driver).pay()",
        "home.scroll()|home.open_basket()|time.sleep(1)|assert basket.is_shown()",
        "first = HomePage(driver)|with allure.step('go'): first.open_basket()|then = BasketPage(driver)|then.pay()",
        "pass\nclass TestIt:|def setup_method(self): self.first = HomePage(self.driver)\
         |def test_it(self, basket): self.first.open_basket(); basket.pay()",
        "home.open_basket()|basket.type_card_no()",
        "home.open_basket()|basket.click_basket()",
        "page = home|page.open_basket()|page = BasketPage(driver)|page.pay()",
        "home.open_basket()|log.i('x'.upper())|total = float(os.getenv('T'))|home.take_screenshot()|basket.pay()",
        "_, then = go(home)|then.pay()\ndef go(page):|page.open_basket()|return page, BasketPage(page.driver)",
        "if home.is_shown(): home.open_basket()|basket.pay()",
        "home.open_basket()|if driver.wide: print('wide')|for item in items: basket.pay()",
        "try:|    home.open_basket()|    basket.pay()|except Exception: raise",
        "pass\n@pytest.fixture\ndef filled(home, basket):|home.open_basket()|yield basket|HelpPage(home).is_shown()\
         \ndef test_filled(filled): filled.pay()",
        "pass\nclass Base(unittest.TestCase):|def go(self): self.home.open_basket()\nclass TestIt(Base):\
         |def setUp(self): self.home = HomePage(self.driver); Base.go(self)\
         |def test_it(self): BasketPage(self.driver).pay()",
        "pass\n@pytest.fixture\ndef app(driver):|class App:|    first = HomePage(driver)|    then = BasketPage(driver)\
         |return App()\ndef test_app(app): app.first.open_basket(); app.then.pay()",
    ] {
        assert_eq!(
            suite(test).json("links app/pages"),
            json!({"HomePage-BasketPage": "open_basket"}),
            "{test}"
        );
    }
}

#[test]
fn an_order_that_leaves_doubt_gives_no_link() {
    for test in [
        "home.scroll()|basket.pay()",
        "home.open_basket()|driver.back()|basket.pay()",
        "home.open_basket()|assert not basket.is_shown()",
        "home.open_basket()|with pytest.raises(Exception): basket.pay()",
        "if driver.wide: home.open_basket()|basket.pay()",
        "home.open_basket()|HelpPage(driver).open()",
        "home.click('basket')|basket.pay()",
        "home.open_basket()|shown = basket.is_shown()|assert shown is False",
        "home.open_basket()|self.assertFalse(basket.is_shown())",
        "home.open_basket()|basket.wait_until_gone()",
        "home.open_basket()|if basket.is_shown(): pytest.fail('it shows')",
        "home.open_basket()|basket.get_toast()",
        "home.open_basket()|restart(driver)|basket.pay()",
        "home.open_basket()|total = unknown.pick(1)|basket.pay()",
        "home.open_basket()|go_back(driver)|basket.pay()\ndef go_back(driver): driver.press_keycode(4)",
        "try: home.open_basket()|finally: basket.pay()",
        "home.open_basket()|print(basket.TITLE)",
        "home.drag()|basket.pay()",
        "home.pick('x')|basket.click_basket()|basket.pay()",
        "home.add_item()|basket.open()",
        "home.open_basket()|loop()|basket.pay()\ndef loop(): loop(); loop()",
    ] {
        assert!(!suite(test).ok("links app/pages").contains("Page-"), "{test}");
    }
}

#[test]
fn each_step_of_a_longer_walk_is_a_link() {
    for (test, links) in [
        (
            "for item in items:|    home.open_basket()|    basket.close()",
            json!({"HomePage-BasketPage": "open_basket", "BasketPage-HomePage": "close"}),
        ),
        (
            "home.open_basket()|basket.is_shown()|home.open_basket()|HelpPage(driver).is_shown()",
            json!({"HomePage-BasketPage": "open_basket", "HomePage-HelpPage": "open_basket"}),
        ),
        (
            "home.open_basket()|basket.is_shown()|home.open_basket()|TabBarPage(driver).show_help()\
             |HelpPage(driver).is_shown()",
            json!({
                "HomePage-BasketPage": "open_basket",
                "BasketPage-HelpPage": "TabBarPage::show_help",
                "TabBarPage-HelpPage": "show_help",
            }),
        ),
        (
            "basket.close()|home.open_keyboard_settings()|HelpPage(driver).is_shown()",
            json!({"BasketPage-HomePage": "close", "HomePage-HelpPage": "open_keyboard_settings"}),
        ),
        (
            "basket.add_one()|home.tap_help_icon()|HelpPage(driver).is_shown()",
            json!({"BasketPage-HelpPage": "HomePage::tap_help_icon"}),
        ),
        (
            "home.open_basket()|if basket.is_shown(): basket.close()|HelpPage(driver).is_shown()",
            json!({"HomePage-BasketPage": "open_basket", "BasketPage-HelpPage": "close"}),
        ),
    ] {
        assert_eq!(suite(test).json("links app/pages"), links, "{test}");
    }
}

#[test]
fn an_object_that_holds_the_pages_is_no_page() {
    let holder = "from pages.screens import *\nclass AllPage:\n    def __init__(self, driver): self.driver = driver\n    \
        @property\n    def home(self): return HomePage(self.driver)\n    \
        @property\n    def basket(self): return BasketPage(self.driver)\n";
    let test = "from pages.all import *\nclass TestIt:\n    def setup(self): self.page = AllPage(connect())\n    \
        def test_it(self): self.page.home.open_basket(); self.page.basket.pay()\n";
    let workspace = Workspace::new(&[
        ("app/pages/screens.py", PAGES),
        ("app/pages/all.py", holder),
        ("app/Scripts/PayTest.py", test),
    ]);
    assert_eq!(workspace.json("links app/pages"), json!({"HomePage-BasketPage": "open_basket"}));
    assert!(!workspace.run("lint app/pages").out.contains("AllPage"));
}

#[test]
fn gherkin_scenarios_give_the_order_of_their_steps() {
    let steps = "
from pages.screens import *
@when('I pick {name}')
def step_impl(context, name): context.home.pick(name)
@then(parsers.re(r'the (?P<page>basket) shows'))
def step_impl(context, page): assert BasketPage(context.driver).is_shown()
@then('help shows')
def step_impl(context): assert HelpPage(context.driver).is_shown()
";
    let feature = "Feature: Pay
  Scenario Outline: Open
    When I pick <item>
    Then the basket shows
    Examples:
      | item   |
      | basket |
  Scenario: A step with no definition
    When I pick help
    And I shake the phone
    Then help shows
  Scenario: One that ends with a click
    When I pick nothing
  Scenario: And the next
    Then help shows
";
    let hooks = "from pages.screens import *\ndef before_all(context): context.home = HomePage(connect())";
    for feature in [feature.into(), format!("\u{feff}{}", feature.replace('\n', "\r\n"))] {
        let workspace = Workspace::new(&[
            ("app/pages/screens.py", PAGES),
            ("app/features/environment.py", hooks),
            ("app/features/steps/all.py", steps),
            ("app/features/pay.feature", &feature),
        ]);
        let links = json!({"HomePage-BasketPage": {"method": "pick", "args": ["basket"]}});
        assert_eq!(workspace.json("links app/pages"), links);
    }
}

fn route(workspace: &Workspace, to: &str) -> String {
    workspace.ok(&format!("route app/pages --from HomePage --to {to}"))
}

#[test]
fn constant_arguments_are_kept_unless_they_are_typed() {
    assert_eq!(
        route(&suite("home.pick('basket')|basket.pay()"), "BasketPage"),
        "HomePage.pick(\"basket\")\n"
    );
    for test in ["home.log_in('hunter2')|basket.pay()", "home.unlock('hunter2')|basket.pay()"] {
        let printed = suite(test).run("lint app/pages").out;
        assert!(printed.contains("missing-arguments") && !printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn a_link_may_use_the_method_of_another_page() {
    assert_eq!(route(&suite("HelpPage(driver).open_from_home()"), "HelpPage"), "HelpPage.open_from_home()\n");
    let told = suite("pass");
    told.write(
        "app/pages/aeting.toml",
        "[[links]]\nfrom = 'HomePage'\nmethod = 'HelpPage::open'\nto = 'HelpPage'",
    );
    assert_eq!(route(&told, "HelpPage"), "HelpPage.open()\n");
}

#[test]
fn a_fixture_is_found_through_pytest_plugins() {
    has(&suite("pass").ok("init app/pages --out -"), &["\nfixture = \"driver\"", "../fixtures/all.py"]);
}
