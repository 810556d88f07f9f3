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
    def pick(self, name): self.click(name)
    def log_in(self, password):
        self.driver.find_element('id', 'password').send_keys(password)
        self.click('go')
class BasketPage(BasePage):
    def pay(self): self.driver.find_element('id', 'pay').click()
class HelpPage(BasePage):
    def open_from_home(self): self.click('help')
    def open(self): self.click('help')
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
        "home.open_basket()|basket.is_shown()|home.open_basket()|HelpPage(driver).is_shown()",
    ] {
        assert!(!suite(test).ok("links app/pages").contains("Page-"), "{test}");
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
    let printed = suite("home.log_in('hunter2')|basket.pay()").run("lint app/pages").out;
    assert!(printed.contains("missing-arguments") && !printed.contains("hunter2"), "{printed}");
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
