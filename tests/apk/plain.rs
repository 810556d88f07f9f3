//! A plain suite with no links, matched with the screens of its app.

use std::fs;

use aeting::{
    pipeline::{Build, Options, Reading},
    route::Hop,
};

use assembler::notes;

const PAGES: &str = "
class BasePage:
    def __init__(self, driver): self.driver = driver
class FirstPage(BasePage):
    def write_note(self): self.driver.find_element('id', 'sample.notes:id/edit').click()
    def read_note(self): self.driver.find_element('id', 'sample.notes:id/view').click()
class EditPage(BasePage): ...
class HelpPage(BasePage):
    def show(self): self.driver.find_element('id', 'sample.notes:id/help').click()
";

#[test]
fn locators_give_pages_their_entry_and_links() {
    let Some(app) = notes(1) else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("screens.py"), PAGES).unwrap();
    let build = Build::read(&app, &Reading::default()).unwrap();
    let links = build.suite(folder.path(), &Options::default()).unwrap().into_links();
    let [first, edit, help] = ["FirstPage", "EditPage", "HelpPage"].map(|name| links.page(name).unwrap());
    let mut found: Vec<_> = links.links().iter().map(|link| (&*link.method, link.hop)).collect();
    found.sort_by_key(|link| link.0);
    let expected = [
        ("HelpPage::show", Hop::Between(first, help)),
        ("launch_app", Hop::Entry(first)),
        ("write_note", Hop::Between(first, edit)),
    ];
    assert_eq!(found, expected);
}
