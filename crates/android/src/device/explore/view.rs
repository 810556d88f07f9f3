//! One look at the screen: its accessibility nodes, which of them are stable, and how a test finds each again.
//!
//! Nothing here needs an id or a particular class, since Compose, Flutter, React Native and web views give few of those.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{device::run::Secrets, pages::Locator, route::literal::words, scenario::Widget};

/// A longer text is content, which names nothing.
const LABEL_LIMIT: usize = 60;

/// Two looks are of one screen if they share this much of their marks.
const LIKENESS: f64 = 0.6;

/// A window that covers less than this share of the display is a dialog or a menu.
const POPUP_SHARE: f64 = 0.8;

/// The endings of the classes whose children are rows.
const LISTS: [&str; 4] = ["RecyclerView", "ListView", "GridView", "NavigationMenuView"];

/// What Flutter and Compose call the area around a dialog or a sheet, where those have no smaller window of their own.
const BARRIERS: [&str; 3] = ["Dismiss", "Scrim", "Close sheet"];

/// A barrier covers more than this share of the display, unlike a button with the same label.
const BARRIER_SHARE: f64 = 0.1;

/// The words of a date that has no digit.
const DATE_WORDS: &str = "monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow january \
    february march april may june july august september october november december am pm";

/// An accessibility node.
#[derive(Default)]
pub struct Node {
    pub class: String,
    /// Its resource id without the app's package, or its test tag.
    pub id: String,
    /// The same with any package.
    full_id: String,
    pub text: String,
    pub description: String,
    pub hint: String,
    pub is_enabled: bool,
    pub is_clickable: bool,
    pub is_long_clickable: bool,
    pub is_scrollable: bool,
    pub is_password: bool,
    is_selected: bool,
    /// Whether it is checked or selected.
    pub is_chosen: bool,
    /// Whether it is part of a web page.
    pub is_web: bool,
    pub width: u32,
    pub height: u32,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The index after that of its last descendant.
    end: usize,
    /// The row of a list that it is, or is in.
    pub row: Option<usize>,
    /// Whether it is the app's, and no drawer covers it.
    is_reachable: bool,
}

/// What tells a screen from others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub window: String,
    /// Whether it is a dialog or a menu.
    pub is_popup: bool,
    /// The labels of the tabs that are selected.
    pub tabs: BTreeSet<String>,
    /// The id or the label of each stable widget.
    pub marks: BTreeSet<String>,
}

pub struct View {
    pub window: String,
    /// In the order of the document, in which selectors count instances.
    pub nodes: Vec<Node>,
    pub is_popup: bool,
    /// The texts that exploration types, in lower case.
    typed: Vec<String>,
}

/// Whether a character is one that icon fonts use, as React Native's and the web's do.
fn is_icon(letter: char) -> bool {
    matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

impl Signature {
    /// The share of their marks that two looks have in common, if it is enough for them to be of one screen.
    pub fn likeness(&self, other: &Self) -> Option<f64> {
        let (common, all) =
            (self.marks.intersection(&other.marks).count(), self.marks.union(&other.marks).count());
        let share = if all == 0 { 1.0 } else { common as f64 / all as f64 };
        let is_same_place =
            (&self.window, self.is_popup, &self.tabs) == (&other.window, other.is_popup, &other.tabs);
        (is_same_place && share >= LIKENESS).then_some(share)
    }
}

impl Node {
    fn read(element: roxmltree::Node, package: &str, secrets: &Secrets) -> Self {
        let text = |name| element.attribute(name).unwrap_or_default();
        let is = |name| text(name) == "true";
        let numbers = text("bounds").split(['[', ',', ']']).filter_map(|number| number.parse::<i32>().ok());
        let [left, top, right, bottom] = numbers.collect_array().unwrap_or_default();
        let id = text("resource-id");
        Self {
            class: text("class").into(),
            id: id.strip_prefix(package).and_then(|id| id.strip_prefix(":id/")).unwrap_or(id).into(),
            full_id: id.into(),
            text: secrets.redact(text("text")),
            description: secrets.redact(text("content-desc")),
            hint: secrets.redact(text("hint")),
            is_enabled: is("enabled"),
            is_clickable: is("clickable") || is("checkable"),
            is_long_clickable: is("long-clickable"),
            is_scrollable: is("scrollable"),
            is_password: is("password"),
            is_selected: is("selected"),
            is_chosen: is("selected") || is("checked"),
            width: right.saturating_sub(left).max(0).unsigned_abs(),
            height: bottom.saturating_sub(top).max(0).unsigned_abs(),
            is_reachable: text("package") == package,
            ..Self::default()
        }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.class.ends_with(kind)
    }

    pub fn is_field(&self) -> bool {
        self.is("EditText") || self.is("AutoCompleteTextView")
    }

    fn area(&self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }
}

impl View {
    /// Reads a view hierarchy, on a display of this area in pixels. One that cannot be read has no nodes.
    /// Secrets are masked in texts alone, since a short one may be part of an id or of the markup.
    pub fn read(
        window: String,
        hierarchy: &str,
        display: f64,
        typed: Vec<String>,
        secrets: &Secrets,
    ) -> Self {
        let package = window.split('/').next().unwrap_or_default();
        let (mut nodes, mut indices) = (Vec::<Node>::new(), rustc_hash::FxHashMap::default());
        let document = roxmltree::Document::parse(hierarchy);
        for element in document.iter().flat_map(|it| it.descendants()).filter(|it| it.has_tag_name("node")) {
            let (index, parent) =
                (nodes.len(), element.parent().and_then(|it| indices.get(&it.id()).copied()));
            indices.insert(element.id(), index);
            parent.into_iter().for_each(|parent: usize| nodes[parent].children.push(index));
            let is_web = parent.is_some_and(|it| nodes[it].is_web || nodes[it].is("WebView"));
            let mut node = Node { parent, is_web, ..Node::read(element, package, secrets) };
            // Web frameworks number their elements anew on each visit.
            if is_web && node.id.contains(char::is_numeric) {
                node.id.clear();
            }
            nodes.push(node);
        }
        for index in (0..nodes.len()).rev() {
            nodes[index].end = nodes[index].children.last().map_or(index + 1, |&last| nodes[last].end);
        }
        let mut roots = nodes.iter().filter(|node| node.parent.is_none() && node.is_reachable);
        // The window of a bottom sheet covers the display, and has a view around the sheet.
        let is_barrier = |node: &Node| {
            node.id == "touch_outside"
                || BARRIERS.contains(&&*node.description) && node.area() > BARRIER_SHARE * display
        };
        let is_popup = roots.all(|root| root.area() < POPUP_SHARE * display) || nodes.iter().any(is_barrier);
        let mut view = Self { window, nodes, is_popup, typed };
        for index in 0..view.nodes.len() {
            if let (true, &[content, .., drawer]) =
                (view.nodes[index].is("DrawerLayout"), &view.nodes[index].children[..])
            {
                view.nodes[content..drawer].iter_mut().for_each(|node| node.is_reachable = false);
            }
            for row in view.rows(index, display) {
                let subtree = view.subtree(row);
                view.nodes[subtree].iter_mut().for_each(|node| node.row = Some(row));
            }
        }
        view
    }

    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.nodes[index].end
    }

    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// The nodes that a finger can reach.
    pub fn reachable(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| node.is_reachable && node.area() > 0.0)
    }

    /// Whether a node shows one page at a time, as a pager does.
    pub fn is_pager(&self, index: usize, display: f64) -> bool {
        let node = &self.nodes[index];
        let fills = |&child: &usize| self.nodes[child].area() > 0.8 * node.area();
        self.ancestors(index)
            .take(1 + usize::from(node.is("RecyclerView")))
            .any(|it| self.nodes[it].class.contains("Pager"))
            || node.is("RecyclerView") && node.area() > 0.4 * display && node.children.iter().any(fills)
    }

    /// The children of a node that are rows: all of a list's, and in anything else that scrolls, those that are alike.
    fn rows(&self, index: usize, display: f64) -> Vec<usize> {
        let node = &self.nodes[index];
        if self.is_pager(index, display) {
            return Vec::new();
        }
        if LISTS.iter().any(|list| node.is(list)) {
            return node.children.clone();
        }
        if !self.ancestors(index).take(2).any(|it| self.nodes[it].is_scrollable) {
            return Vec::new();
        }
        let parts = |child: usize| &self.nodes[self.subtree(child)];
        let shape = |&child: &usize| parts(child).iter().map(|it| (&it.class, &it.id)).collect_vec();
        let has_field = |child: usize| parts(child).iter().any(Node::is_field);
        let is_form = has_field(index);
        let may_be_row = |&child: &usize| {
            let texts = parts(child).iter().flat_map(|it| it.text.lines().chain(it.description.lines()));
            let lines = texts.filter(|line| !line.contains(is_icon)).unique().count();
            let is_compound = match parts(child) {
                // Flutter joins the texts of a row into the description of one node.
                [own] => {
                    own.text.is_empty() && !own.is("Button") && lines + usize::from(own.is_clickable) > 1
                }
                _ => true,
            };
            // The buttons of a form are alike too, and have one label each.
            is_compound && !has_field(child) && !(is_form && lines == 1)
        };
        let are_tabs = |alike: &[usize]| {
            self.ancestors(index).take(2).any(|it| self.nodes[it].is("HorizontalScrollView"))
                && alike.iter().any(|&it| self.nodes[it].is_selected)
        };
        let groups = node.children.iter().copied().filter(may_be_row).into_group_map_by(shape);
        groups.into_values().filter(|alike| alike.len() > 1 && !are_tabs(alike)).flatten().collect()
    }

    /// Whether a node is a row of a list of records, each with a number or a time. Those come and go, so their texts
    /// do not find them again.
    pub fn is_record(&self, index: usize) -> bool {
        let is_row = |&it: &usize| self.nodes[it].row == Some(it);
        let has_number = |row: usize| {
            let mut texts = self.nodes[self.subtree(row)].iter().flat_map(|it| [&it.text, &it.description]);
            texts.any(|text| text.contains(char::is_numeric))
        };
        let siblings = self.nodes[index].parent.iter().flat_map(|&parent| &self.nodes[parent].children);
        is_row(&index) && !self.is_popup && siblings.copied().filter(is_row).all(has_number)
    }

    pub fn is_typed(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.typed.iter().any(|typed| text.contains(typed))
    }

    /// Whether a text is likely to be the same next time, and so is no icon, number, date, time or typed text.
    fn is_stable(&self, text: &str) -> bool {
        let is_date = |word: &String| DATE_WORDS.split_whitespace().any(|it| it == word);
        !text.trim().is_empty()
            && text.chars().count() <= LABEL_LIMIT
            && !text.contains(|it: char| it.is_numeric() || is_icon(it))
            && !words(text).iter().all_equal_value().is_ok_and(is_date)
            && !self.is_typed(text)
    }

    /// A node's own stable text or description, or else the first line of that, as in Flutter's "Home\nTab 1 of 3".
    /// A field's text is the user's.
    fn own_label(&self, index: usize) -> Option<&str> {
        let node = &self.nodes[index];
        let text = if node.is_field() { &node.hint } else { &node.text };
        let mut labels = [&**text, &node.description].into_iter().chain(node.description.lines().next());
        labels.find(|it| self.is_stable(it))
    }

    /// A node, and those in it on which a tap is a tap on it.
    fn face(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_own = move |&part: &usize| {
            self.ancestors(part).take_while(|&it| it != index).all(|it| !self.nodes[it].is_clickable)
        };
        self.subtree(index).filter(is_own)
    }

    /// Whether a node is in no row and on no button. What is clickable around other buttons is a panel.
    pub fn is_caption(&self, index: usize) -> bool {
        let is_button = |at: usize| {
            self.nodes[at].is_clickable && self.subtree(at).skip(1).all(|it| !self.nodes[it].is_clickable)
        };
        self.nodes[index].row.is_none() && !self.ancestors(index).any(is_button)
    }

    /// The words by which a person would name a node.
    pub fn label(&self, index: usize) -> Option<&str> {
        self.face(index).find_map(|part| self.own_label(part))
    }

    /// The texts of some nodes that repeat what was typed, in lower case. Fields do not count.
    pub fn echoes(&self, nodes: Range<usize>) -> impl Iterator<Item = String> {
        let shown = self.nodes[nodes].iter().filter(|node| node.is_reachable && !node.is_field());
        shown
            .flat_map(|it| [&it.text, &it.description])
            .filter(|it| self.is_typed(it))
            .map(|it| it.to_lowercase())
    }

    /// Whether a node shows what the user has entered or chosen.
    fn is_value(&self, index: usize) -> bool {
        self.ancestors(index).any(|it| self.nodes[it].is_field() || self.nodes[it].is("Spinner"))
    }

    pub fn signature(&self) -> Signature {
        let mark = |(index, node): (usize, &Node)| {
            let label = self.own_label(index).filter(|_| !self.is_value(index));
            let is_control = node.is_clickable || node.is_scrollable || node.is_field();
            // An app's id says what a widget is for, whatever it shows. The ids of a stock dialog do not.
            let is_telling =
                !node.id.is_empty() && !node.id.starts_with("android:") && node.id != "alertTitle";
            let is_list = node.children.iter().any(|&child| self.nodes[child].row == Some(child));
            match label {
                _ if is_telling
                    && node.row.is_none()
                    && (is_control || is_list || node.children.is_empty()) =>
                {
                    Some(format!("@{}", node.id))
                }
                Some(label) => Some(label.into()),
                None => (node.is_field() || node.is_clickable).then(|| format!("<{}>", node.class)),
            }
        };
        // The rows of a menu or a dialog are all that tells it from another.
        let fixed = || self.reachable().filter(|(_, node)| node.row.is_none() || self.is_popup);
        let tabs = self.reachable().filter(|(_, node)| node.is_selected && node.row.is_none());
        Signature {
            window: self.window.clone(),
            is_popup: self.is_popup,
            tabs: tabs.filter_map(|(index, _)| self.label(index)).map(String::from).collect(),
            marks: fixed().filter_map(mark).collect(),
        }
    }

    /// A few words for the screen: its selected tab, or else its first text that is on no button.
    pub fn title(&self) -> String {
        let is_heading = |&(index, node): &(usize, &Node)| {
            node.row.is_none()
                && !self.is_value(index)
                && !self.ancestors(index).take(2).any(|it| self.nodes[it].is_clickable)
        };
        let headings = || self.reachable().filter(is_heading).map(|(_, node)| node);
        let mut texts = headings().map(|it| &it.text).chain(headings().map(|it| &it.description));
        let first = texts.find(|text| self.is_stable(text));
        self.signature().tabs.first().or(first).cloned().unwrap_or_default()
    }

    /// The nodes that a locator matches, whatever its `instance`.
    fn matches(&self, locator: &Locator) -> impl Iterator<Item = usize> {
        let agrees = |wanted: &Option<String>, own: &str| {
            wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(own))
        };
        self.nodes.iter().positions(move |node| {
            agrees(&locator.id, &node.id)
                && agrees(&locator.text, &node.text)
                && agrees(&locator.description, &node.description)
                && agrees(&locator.class_name, &node.class)
        })
    }

    /// The node that a widget of the static model means, or the control around it.
    pub fn find(&self, widget: &Widget) -> Option<usize> {
        let mut locator = Locator::of(widget);
        if locator.id.is_some() && self.matches(&locator).next().is_none() {
            (locator.text, locator.description) = (None, None);
        }
        let instance = locator.instance.unwrap_or(0) as usize;
        let found = match &locator.within {
            Some(whole) => {
                let whole = self.nodes.iter().position(|node| node.id == *whole || node.class == *whole)?;
                match &locator.class_name {
                    Some(class) => {
                        self.subtree(whole).skip(1).filter(|&it| self.nodes[it].class == *class).nth(instance)
                    }
                    None => self.nodes[whole].children.get(instance).copied(),
                }
            }
            None => self.matches(&locator).nth(instance).filter(|_| locator.identifies()),
        }?;
        let is_control = |&it: &usize| self.nodes[it].is_clickable || self.nodes[it].is_field();
        self.ancestors(found).find(is_control).or(Some(found))
    }

    /// A widget by which the runtime finds this node. With `by_face`, a label inside the node will do.
    pub fn widget(&self, index: usize, by_face: bool) -> Widget {
        let node = &self.nodes[index];
        let with = |pairs: &[(&str, &str)]| Widget {
            class: node.class.clone(),
            attributes: pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
        };
        let place = |widget: &Widget, at: usize| self.matches(&Locator::of(widget)).position(|it| it == at);
        let id = format!("@{}{}", if node.id.contains(':') { "" } else { "id/" }, node.id);
        let by_id = (!node.id.is_empty()).then(|| with(&[("android:id", &id)]));
        if node.is_field() {
            let widget = by_id.unwrap_or_else(|| with(&[]));
            let instance =
                place(&widget, index).filter(|&it| it > 0).map(|it| ("instance".into(), it.to_string()));
            return Widget { attributes: widget.attributes.into_iter().chain(instance).collect(), ..widget };
        }
        if self.is_record(index) {
            return with(&[("xpath", &self.path(index))]);
        }
        let labelled = |part: usize| {
            let own = &self.nodes[part];
            let labels = [("android:text", &own.text), ("android:contentDescription", &own.description)];
            // A key of a keypad has a digit, and keeps it. An icon does as a label where there is no other.
            let is_lasting = |text: &str| {
                let is_key = |letter| own.is_clickable || is_icon(letter) && self.label(index).is_none();
                self.is_stable(text) || text.trim().chars().exactly_one().is_ok_and(is_key)
            };
            let labels = labels.into_iter().filter(|(_, text)| is_lasting(text) && !own.is_field());
            labels.map(|(key, text)| with(&[(key, text)])).find(|widget| place(widget, part) == Some(0))
        };
        let by_label = || self.face(index).take(if by_face { usize::MAX } else { 1 }).find_map(labelled);
        let by_id = by_id.filter(|widget| place(widget, index) == Some(0));
        // Rows share their ids, and so do the buttons of all stock dialogs.
        let found = match node.row.is_some() || node.id.starts_with("android:") {
            true => by_label().or(by_id),
            false => by_id.or_else(by_label),
        };
        found.unwrap_or_else(|| {
            with(&[("xpath", &self.by_first_line(index).unwrap_or_else(|| self.path(index)))])
        })
    }

    /// An XPath by the stable start of a node's description, if that finds it first.
    fn by_first_line(&self, index: usize) -> Option<String> {
        let start = self.own_label(index).filter(|it| !it.contains(['\'', '\n']))?;
        let first = self.nodes.iter().position(|node| node.description.starts_with(start));
        (first == Some(index)).then(|| format!("//*[starts-with(@content-desc, '{start}')]"))
    }

    /// An XPath from the nearest node that has an id of its own. A last child is counted from the end, since a bar
    /// at the bottom comes after content whose length varies.
    fn path(&self, index: usize) -> String {
        let package = self.window.split('/').next().unwrap_or_default();
        let mut steps = String::new();
        for at in self.ancestors(index) {
            let node = &self.nodes[at];
            let is_plain = node.id.chars().all(|it| it.is_alphanumeric() || "_.:/".contains(it));
            let is_only = || self.nodes.iter().filter(|other| other.id == node.id).count() == 1;
            if !node.id.is_empty() && is_plain && node.row.is_none() && is_only() {
                return format!("//*[@resource-id='{}']{steps}", node.full_id);
            }
            let Some(siblings) = node.parent.map(|parent| &self.nodes[parent].children) else { break };
            let number = siblings.iter().take_while(|&&sibling| sibling != at).count() + 1;
            let is_last = number > 1 && number == siblings.len() && node.row != Some(at);
            steps = format!("/*[{}]{steps}", if is_last { "last()".into() } else { number.to_string() });
        }
        format!("/*/*[@package='{package}']{steps}")
    }
}
