//! What exploration must not touch: what the user avoids, what is known to be destructive, and what its label shows
//! to have effects beyond the test.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    inputs::{Role, has_phrase, is_dismissal, is_same, role_of_tap, widget_of},
    view::{Node, View},
};
use crate::scenario::{Action, Gesture, Step};

/// The labels that spend money or reach other people, from any device.
const OUTWARD: &str = "pay,buy,purchase,checkout,place order,order now,confirm order,confirm payment,make payment,\
    subscribe,donate,transfer,send,resend,call,dial";

/// The labels that lose data or a login, which matters on a phone.
const LOSING: &str = "delete,remove,erase,wipe,clear,reset,discard,trash,uninstall,deactivate,close account,\
    sign out,sign off,log out,log off";

/// The inputs that are skipped for their labels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skips {
    /// Those with one of these texts, in lower case.
    pub avoided: Vec<String>,
    /// Those that pay, buy, send or call.
    pub outward: bool,
    /// Those that delete or sign out.
    pub losing: bool,
}

pub struct Guards<'a> {
    pub skips: Skips,
    /// The steps of the static model that may erase data or lock the device.
    pub destructive: &'a [Step],
}

impl Guards<'_> {
    /// Whether a step of the static model must not be taken on this screen.
    pub fn forbids(&self, view: &View, action: &Action) -> bool {
        let texts = widget_of(action).into_iter().flat_map(|it| it.attributes.values()).join(" ");
        let node = widget_of(action).and_then(|widget| view.find(widget));
        let callback = if let Action::Touch { callback, .. } = action { callback.as_str() } else { "" };
        self.is_guarded(&texts, matches!(action, Action::TypeText { .. }))
            || self.skips.losing && callback == "onSwiped"
            || node.is_some_and(|node| !self.allows(view, &self.forbidden(view), node, callback))
            || self.destructive_on(view).any(|step| is_same(&step.action, action))
    }

    /// Whether the gesture for `callback` may be made on a node. A list may be scrolled whatever it holds. Swiping a
    /// row away has no label, and usually deletes it.
    pub fn allows(&self, view: &View, forbidden: &[usize], index: usize, callback: &str) -> bool {
        let node = &view.nodes[index];
        let is_swipe = matches!(Gesture::of(callback), Gesture::Swipe);
        match () {
            () if self.skips.losing && callback == "onSwiped" => false,
            () if is_swipe && node.row.is_none() => !self.is_marked(node),
            () => !forbidden.contains(&index),
        }
    }

    /// Whether a text rules out its widget. Typing does nothing that a field's label says, so only `avoided` counts.
    fn is_guarded(&self, text: &str, is_field: bool) -> bool {
        let lower = text.to_lowercase();
        let has = |list: &str| !is_field && list.split(',').any(|phrase| has_phrase(text, phrase));
        self.skips.avoided.iter().any(|avoided| lower.contains(avoided))
            || self.skips.outward && has(OUTWARD)
            || self.skips.losing && has(LOSING)
    }

    fn is_marked(&self, node: &Node) -> bool {
        [&node.id, &node.text, &node.description].into_iter().any(|it| self.is_guarded(it, node.is_field()))
    }

    fn destructive_on(&self, view: &View) -> impl Iterator<Item = &Step> {
        self.destructive.iter().filter(|step| step.source.as_ref() == Some(&view.window))
    }

    /// The nodes that must not be touched. A tap on a node may land on any that is in it.
    pub fn forbidden(&self, view: &View) -> Vec<usize> {
        let destructive =
            self.destructive_on(view).filter_map(|step| widget_of(&step.action)).flat_map(|widget| {
                // In an open menu, an item has its title and not its id.
                let mut by_label = widget.clone();
                by_label.attributes.remove("android:id");
                [view.find(widget), view.find(&by_label)]
            });
        let marked = view.nodes.iter().positions(|node| self.is_marked(node));
        let parts = destructive.flatten().chain(marked).collect_vec();
        let holds_one = |&index: &usize| parts.iter().any(|part| view.subtree(index).contains(part));
        view.reachable().map(|(index, _)| index).filter(holds_one).chain(self.confirming(view)).collect()
    }

    /// The nodes that may agree to a guarded text. If that is a dialog's message or a question, they are all but those
    /// that only close it. If it is elsewhere in a dialog, or is a caption, they are those that accept the screen.
    fn confirming(&self, view: &View) -> Vec<usize> {
        let (mut is_asked, mut is_shown) = (false, false);
        for (index, node) in view.reachable().filter(|(_, node)| !node.is_field()) {
            let sentences = [&node.text, &node.description].map(|it| it.split_inclusive(['.', '!', '?']));
            let is_guarded = |text: &str| self.is_guarded(text, false);
            if is_guarded(&node.text) || is_guarded(&node.description) {
                let is_question =
                    sentences.into_iter().flatten().any(|it| it.ends_with('?') && is_guarded(it));
                is_asked |= view.is_caption(index) && (view.is_popup || is_question);
                is_shown |= view.is_caption(index) || view.is_popup;
            }
        }
        let agrees = |&index: &usize| match is_asked {
            true => !view.label(index).is_some_and(is_dismissal),
            false => is_shown && role_of_tap(view, index) == Role::Confirm,
        };
        view.reachable().filter(|(_, node)| !node.is_field()).map(|(index, _)| index).filter(agrees).collect()
    }
}
