//! What a user could do on a screen, and what each input is probably for.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Fill, guards::Guards, view::View};
use crate::{
    route::literal::words,
    scenario::{Action, START_DRAWER, Step, Widget},
};

/// How many neighbours are tried of those that have no stable label, such as the days of a calendar.
const UNLABELLED_LIMIT: usize = 5;

/// The same for the rows of a list.
const ROW_LIMIT: usize = 2;

const CONFIRMING: &str = "ok yes save done submit add create apply confirm send update login register sign calculate \
    accept agree";
/// These accept a form only as a whole label, unlike in "Next month".
const PROCEEDING: &str = "next continue go set start finish";
const DISMISSING: &str = "cancel close back up dismiss no outside";
const UNDOING: &str = "delete remove clear reset erase logout out exit quit discard";

/// Each `android:inputType` that the words around a field suggest.
const INPUT_TYPES: [(&str, &str); 7] = [
    ("Password", "password passphrase"),
    ("Email", "email mail"),
    ("phone", "phone mobile"),
    ("Uri", "url uri link website"),
    ("date", "date birthday"),
    ("time", "time"),
    ("number", "number amount price cost age count quantity year weight height pin code zip port"),
];

/// What an input is probably for, which decides when it is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It types into a field of a form.
    Field,
    Plain,
    /// It accepts a form or a dialog, by its label. The fields are filled first.
    Confirm,
    /// It may accept a form on which no label says so. The fields are filled first.
    Submit,
    Scroll,
    /// It closes the screen.
    Dismiss,
    /// It seldom does anything new.
    Minor,
    /// It may delete what other inputs need.
    Undo,
    /// It starts an activity.
    Launch,
    /// It comes back from another app.
    Return,
    /// Only the static model knows of it, so it is taken only in that model's scenarios.
    Predicted,
}

/// An input that a screen has just now.
pub struct Input {
    pub step: Step,
    pub role: Role,
    /// The node that it is on.
    pub node: Option<usize>,
    /// The same for neighbours that probably do the same.
    pub group: Option<String>,
    /// Whether it types what the user has given for its field.
    pub is_given: bool,
}

impl Role {
    /// The events that it is worth spending to try an input of a better role first.
    pub fn delay(self) -> usize {
        match self {
            Self::Field | Self::Plain => 0,
            Self::Confirm | Self::Submit | Self::Scroll => 1,
            Self::Dismiss => 6,
            Self::Minor | Self::Launch | Self::Return | Self::Predicted => 12,
            Self::Undo => 18,
        }
    }

    pub fn fills_fields(self) -> bool {
        matches!(self, Self::Confirm | Self::Submit)
    }
}

/// Whether two actions are the same but for the text that they type.
pub fn is_same(first: &Action, second: &Action) -> bool {
    match (first, second) {
        (Action::TypeText { widget, .. }, Action::TypeText { widget: other, .. }) => widget == other,
        _ => first == second,
    }
}

fn has_any(list: &str, words: &[String]) -> bool {
    list.split_whitespace().any(|word| words.iter().any(|it| it == word))
}

/// Whether a text has a phrase as whole words, in any case and script, and however they are joined: `signOut`,
/// "Sign out" and `btn_signout` all have "sign out".
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let split = |text: &str| {
        let is_joined = |a: &char, b: &char| {
            a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
                || a.is_numeric() && b.is_numeric()
        };
        let letters = text.chars().collect_vec();
        let words = letters.chunk_by(is_joined).filter(|word| word[0].is_alphanumeric());
        words.map(|word| String::from_iter(word).to_lowercase()).collect_vec()
    };
    let (words, wanted) = (split(text), split(phrase).concat());
    (0..words.len()).any(|start| {
        let mut rest = wanted.as_str();
        words[start..]
            .iter()
            .map_while(|word| rest.strip_prefix(word.as_str()).inspect(|it| rest = it))
            .any(str::is_empty)
    })
}

/// Whether a label does nothing but close a screen, unlike "Close account".
pub fn is_dismissal(label: &str) -> bool {
    has_any(DISMISSING, &[label.trim().to_lowercase()])
}

/// The text that a field of this `android:inputType` accepts.
pub fn sample_text(kind: &str) -> &'static str {
    Widget { attributes: [("android:inputType".into(), kind.into())].into(), ..Widget::default() }
        .sample_text()
}

/// What decides the inputs of a screen, besides the screen.
pub struct Rules<'a> {
    pub fills: &'a [Fill],
    pub guards: Guards<'a>,
    /// The fields of the static model.
    pub fields: &'a [Widget],
    /// The area of the display, in pixels.
    pub display: f64,
}

impl Rules<'_> {
    pub fn inputs(&self, view: &View) -> Vec<Input> {
        let (forbidden, mut inputs) = (self.guards.forbidden(view), Vec::new());
        let step = |action| Step::new(Some(view.window.clone()), None, action);
        let mut counts = rustc_hash::FxHashMap::<_, usize>::default();
        for (index, node) in view.reachable().filter(|(_, node)| node.is_enabled) {
            if node.is_field() {
                inputs.extend((!forbidden.contains(&index)).then(|| self.typing(view, index)));
                continue;
            }
            let neighbours =
                (node.row.map_or(node.parent, |row| view.nodes[row].parent), &node.class, &node.id);
            let group = format!("{} {}", node.class, node.id);
            for (callback, role) in self.gestures(view, index) {
                let is_swipe = !callback.ends_with("Click");
                let widget = view.widget(index, !is_swipe);
                let is_limited =
                    view.label(index).is_none() || view.is_record(index) || callback != "onClick";
                let count = counts.entry((neighbours, callback)).or_default();
                *count += usize::from(is_limited);
                let is_surplus =
                    is_limited && *count > if node.row.is_some() { ROW_LIMIT } else { UNLABELLED_LIMIT };
                if !is_surplus && self.guards.allows(view, &forbidden, index, callback) {
                    let action = Action::Touch { callback: callback.into(), widget };
                    let group = Some(format!("{callback} {group}"));
                    inputs.push(Input {
                        step: step(action),
                        role,
                        node: Some(index),
                        group,
                        is_given: false,
                    });
                }
            }
        }
        // Without labels that it knows, exploration takes any button of a form to be the one that accepts it.
        let has = |inputs: &[Input], role| inputs.iter().any(|input| input.role == role);
        if has(&inputs, Role::Field) && !has(&inputs, Role::Confirm) {
            let is_button = |input: &&mut Input| {
                input.role == Role::Plain
                    && matches!(input.step.action, Action::Touch { .. })
                    && input.node.is_some_and(|node| view.nodes[node].row.is_none())
            };
            inputs.iter_mut().filter(is_button).for_each(|input| input.role = Role::Submit);
        }
        let keys = [("back", Role::Dismiss), ("menu", Role::Minor)].into_iter();
        for (key, role) in keys.filter(|&(key, _)| key == "back" || !view.is_popup) {
            let action = Action::PressKey { key: key.into() };
            if !self.guards.forbids(view, &action) {
                inputs.push(Input { step: step(action), role, node: None, group: None, is_given: false });
            }
        }
        inputs
    }

    /// The callbacks that a finger may set off on a node, by which scenarios name gestures.
    fn gestures(&self, view: &View, index: usize) -> Vec<(&'static str, Role)> {
        let (node, mut gestures) = (&view.nodes[index], Vec::new());
        let (is_row, parent) = (node.row == Some(index), node.parent.map(|parent| &view.nodes[parent]));
        // These lists take the taps on their rows themselves.
        let list = parent.filter(|it| is_row && !it.is_web && (it.is("ListView") || it.is("GridView")));
        let has_rows = node.children.iter().any(|&child| view.nodes[child].row == Some(child));
        if node.is_clickable && !has_rows || list.is_some() || node.is("SeekBar") || node.is("RatingBar") {
            gestures.push(("onClick", role_of_tap(view, index)));
        }
        if node.is_long_clickable && !has_rows || list.is_some_and(|list| list.is_long_clickable) {
            gestures.push(("onLongClick", if node.row.is_some() { Role::Plain } else { Role::Minor }));
        }
        let is_pagers_list =
            node.is("RecyclerView") && node.id.is_empty() && parent.is_some_and(|it| it.is("ViewPager"));
        if node.is("DrawerLayout") {
            gestures.push((START_DRAWER, Role::Scroll));
        } else if node.is_scrollable && !node.is("Spinner") && !is_pagers_list {
            let is_sideways = view.is_pager(index, self.display) || node.is("HorizontalScrollView");
            let is_unknown = node.class == "android.view.View";
            gestures.extend((!is_sideways).then_some(("onScroll", Role::Scroll)));
            gestures.extend((is_sideways || is_unknown).then_some(("onPageSelected", Role::Scroll)));
            gestures.extend((!is_sideways && !view.is_popup).then_some(("onRefresh", Role::Minor)));
        } else if is_row && list.is_none() && !view.is_popup && !node.is_web {
            gestures.push(("onSwiped", Role::Undo));
        }
        gestures
    }

    fn typing(&self, view: &View, index: usize) -> Input {
        let (node, widget) = (&view.nodes[index], view.widget(index, false));
        // A field with no hint of its own may show one as its text. Any other text in it is content.
        let is_content = !node.hint.is_empty() || view.is_typed(&node.text);
        let own =
            [&node.id, &node.hint, &node.description].into_iter().chain((!is_content).then_some(&node.text));
        let parts = view.nodes[view.subtree(index)].iter().skip(1);
        let labels =
            own.chain(parts.flat_map(|it| [&it.id, &it.hint, &it.text, &it.description])).collect_vec();
        let words = words(&labels.iter().join(" "));
        let declared = self
            .fields
            .iter()
            .find(|it| it.attribute("id").is_some_and(|id| Some(id) == widget.attribute("id")));
        let guessed = INPUT_TYPES.iter().find(|(_, list)| has_any(list, &words)).map(|&(kind, _)| kind);
        let kind =
            node.is_password.then_some("Password").or(declared.and_then(|it| it.attribute("inputType")));
        let sample = sample_text(kind.or(guessed).unwrap_or_default());
        let is_search = has_any("search filter query find", &words);
        let given = self.fills.iter().find(|fill| labels.iter().any(|label| fill.is_for(label)));
        let text = match given {
            Some(fill) => fill.text.clone(),
            // Each field has its own ending, which later tells the form that a text on a screen came from.
            None if sample == sample_text("") && !is_search => {
                let sum = format!("{}{widget:?}", view.window)
                    .bytes()
                    .fold(0, |sum, it| (sum * 31 + usize::from(it)) % 676);
                format!(
                    "{sample} {}",
                    [sum / 26, sum % 26].map(|it| char::from(b'a' + it as u8)).iter().join("")
                )
            }
            None => sample.into(),
        };
        let mut step = Step::new(Some(view.window.clone()), None, Action::TypeText { widget, text });
        step.env = given.and_then(|fill| fill.variable.clone());
        // A field that the app has filled with a number or a date holds a value that the app accepts.
        let is_filled = node.text != node.hint && node.text.contains(char::is_numeric);
        let role = if given.is_none() && (is_search || is_filled) { Role::Minor } else { Role::Field };
        Input { step, role, node: Some(index), group: None, is_given: given.is_some() }
    }
}

pub fn role_of_tap(view: &View, index: usize) -> Role {
    let node = &view.nodes[index];
    let label = view.label(index).unwrap_or_default();
    let words = words(&format!("{label} {}", node.id));
    // A bare icon on a card that shows saved data often deletes it, so the card itself is tried first.
    let shows_data =
        |it: usize| view.nodes[it].is_clickable && view.echoes(view.subtree(it)).next().is_some();
    let is_bare = label.is_empty() && node.id.is_empty() && !shows_data(index);
    match &*node.id {
        _ if has_any(UNDOING, &words) || is_bare && view.ancestors(index).any(shows_data) => Role::Undo,
        _ if node.row.is_some() => Role::Plain,
        "android:id/button1" => Role::Confirm,
        "android:id/button2" => Role::Dismiss,
        _ if has_any(CONFIRMING, &words) || has_any(PROCEEDING, &[label.to_lowercase()]) => Role::Confirm,
        _ if has_any(DISMISSING, &words) => Role::Dismiss,
        _ => Role::Plain,
    }
}

/// The widget that an action is on.
pub fn widget_of(action: &Action) -> Option<&Widget> {
    match action {
        Action::Touch { widget, .. } | Action::TypeText { widget, .. } => Some(widget),
        _ => None,
    }
}
