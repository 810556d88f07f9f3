//! What the XML of layouts, menus, preference screens and navigation graphs puts on a screen.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{
    Apk,
    address::Address,
    manifest::qualify,
    resources::{Element, id_attribute, reference},
};
use crate::scenario::Widget;

/// `android.R.id.list`.
pub(crate) const LIST: u32 = 0x0102_000a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ControlKind {
    View,
    MenuItem,
    /// An item of a menu that a view shows: a drawer, a bottom bar or a toolbar.
    Tab,
    Preference,
}

/// Where a widget or a navigation action leads with no code of the app's.
#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Fragment(String),
    Intent(Box<Address>),
    /// The destination, action or graph with this id.
    Named(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Control {
    pub kind: ControlKind,
    pub class: String,
    pub id: Option<u32>,
    /// The id's name, such as `id/save`, or a preference's key.
    pub name: Option<String>,
    pub widget: Widget,
    /// The method that `android:onClick` names.
    pub on_click: Option<String>,
    pub opens: Option<Destination>,
    /// The items to tap first, for one in a submenu.
    pub parents: Vec<Widget>,
}

impl Control {
    /// A view of which no more is known than this.
    pub fn view(widget: Widget) -> Self {
        let (kind, class) = (ControlKind::View, widget.class.clone());
        Self { kind, class, id: None, name: None, widget, on_click: None, opens: None, parents: Vec::new() }
    }
}

/// One XML resource in all its variants, with what it includes.
#[derive(Default)]
pub(crate) struct Layout {
    pub controls: Vec<Control>,
    /// What appears with it.
    pub embedded: Vec<Destination>,
    /// A navigation graph's destinations and actions, by the name of their id.
    pub destinations: Vec<(String, Destination)>,
}

/// Reads each resource once.
pub(crate) struct Layouts<'p> {
    apk: &'p Apk,
    read: Mutex<FxHashMap<u32, Option<Arc<Layout>>>>,
}

struct Reader<'p> {
    apk: &'p Apk,
    layout: Layout,
    included: Vec<u32>,
}

impl<'p> Layouts<'p> {
    pub fn new(apk: &'p Apk) -> Self {
        Self { apk, read: Mutex::default() }
    }

    /// The resource with this id, if it is one that describes a screen.
    pub fn get(&self, id: u32) -> Option<Arc<Layout>> {
        let cache = || self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&id) {
            return known.clone();
        }
        let mut reader = Reader { apk: self.apk, layout: Layout::default(), included: Vec::new() };
        let layout = reader.include(id, ControlKind::MenuItem).map(|()| Arc::new(reader.layout));
        cache().insert(id, layout.clone());
        layout
    }
}

impl Reader<'_> {
    /// Adds a resource. `items` is the kind that the items of a menu get.
    fn include(&mut self, id: u32, items: ControlKind) -> Option<()> {
        let name = self.apk.resources.own_name(id)?;
        let (kind, _) = name.split_once('/')?;
        if !matches!(kind, "layout" | "menu" | "xml" | "navigation") || self.included.contains(&id) {
            return None;
        }
        self.included.push(id);
        for root in self.apk.resources.xml(id) {
            stacker::maybe_grow(256 << 10, 4 << 20, || match kind {
                "layout" => self.view(&root),
                "menu" => self.menu(&root, items, &[]),
                "navigation" => self.navigation(&root),
                _ if root.name().to_lowercase().contains("preference") => self.preference(&root),
                _ => {}
            });
        }
        Some(())
    }

    fn include_attribute(&mut self, element: &Element, name: &str) -> Option<()> {
        self.include(reference(element.attr(name)?)?, ControlKind::Tab)
    }

    fn text(&self, element: &Element, name: &str) -> Option<String> {
        // A text with bytes that are no characters cannot be matched on a device, so it counts as unknown.
        let is_usable = |text: &String| !text.is_empty() && !text.contains(char::REPLACEMENT_CHARACTER);
        self.apk.resources.attribute(element, name).filter(is_usable)
    }

    fn class(&self, element: &Element, name: &str) -> Option<String> {
        self.text(element, name).map(|class| qualify(self.apk.package(), &class))
    }

    fn control(&self, element: &Element, kind: ControlKind, class: String) -> Control {
        let name = self.apk.resources.referent(element, "id");
        let texts = ["text", "title", "hint", "contentDescription", "key"].into_iter();
        let attributes = (texts
            .filter_map(|name| Some((format!("android:{name}"), self.text(element, name)?))))
        .chain(id_attribute(name.as_deref()).map(|id| ("android:id".into(), id)));
        let widget = Widget { class, attributes: attributes.collect() };
        Control {
            kind,
            id: element.attr("id").and_then(reference),
            name: if kind == ControlKind::Preference { self.text(element, "key") } else { name },
            on_click: self.text(element, "onClick"),
            ..Control::view(widget)
        }
    }

    fn view(&mut self, element: &Element) {
        match element.name() {
            "include" => {
                let first = self.layout.controls.len();
                self.include_attribute(element, "layout");
                // An id on the `include` replaces that of the included root.
                let own = self.control(element, ControlKind::View, "android.view.View".into());
                if own.name.is_some() {
                    let root = self.layout.controls.get(first);
                    let class = root.map_or(own.class.clone(), |root| root.class.clone());
                    self.layout.controls.push(self.control(element, ControlKind::View, class));
                }
            }
            "merge" | "requestFocus" | "tag" => {}
            tag if tag == "fragment" || tag.ends_with(".FragmentContainerView") => {
                let class = self.class(element, "name").or_else(|| self.class(element, "class"));
                self.layout.embedded.extend(class.map(Destination::Fragment));
                let graph = self.apk.resources.referent(element, "navGraph");
                if let Some(root) = element.attr("navGraph").and_then(reference).filter(|_| graph.is_some()) {
                    self.include(root, ControlKind::Tab);
                    self.layout.embedded.extend(graph.map(Destination::Named));
                }
            }
            tag => {
                let class = match tag {
                    "view" => self.text(element, "class").unwrap_or_default(),
                    _ if tag.contains('.') => tag.into(),
                    "View" | "ViewStub" | "SurfaceView" | "TextureView" => format!("android.view.{tag}"),
                    "WebView" => "android.webkit.WebView".into(),
                    _ => format!("android.widget.{tag}"),
                };
                self.layout.controls.push(self.control(element, ControlKind::View, class));
                for name in ["layout", "headerLayout", "menu"] {
                    self.include_attribute(element, name);
                }
            }
        }
        element.childrens().for_each(|child| self.view(child));
    }

    fn menu(&mut self, element: &Element, kind: ControlKind, parents: &[Widget]) {
        let mut parents = parents.to_vec();
        if element.name() == "item" {
            let item = self.control(element, kind, "android.view.MenuItem".into());
            let opens = item.name.clone().map(Destination::Named);
            self.layout.controls.push(Control { parents: parents.clone(), opens, ..item.clone() });
            // A drawer shows its submenus unfolded.
            parents.extend((kind == ControlKind::MenuItem).then_some(item.widget));
        }
        element.childrens().for_each(|child| self.menu(child, kind, &parents));
    }

    fn preference(&mut self, element: &Element) {
        let class = match element.name() {
            "intent" | "extra" => return,
            "header" => "android.preference.PreferenceActivity$Header".into(),
            tag if tag.contains('.') => tag.into(),
            tag => format!("android.preference.{tag}"),
        };
        let intent = element.childrens().find(|child| child.name() == "intent").map(|intent| {
            let text = |name| self.text(intent, name).into_iter().collect::<Vec<_>>();
            let data = text("data").into_iter().map(|uri| (uri, true)).collect();
            Destination::Intent(Box::new(Address {
                components: self.class(intent, "targetClass").into_iter().collect(),
                actions: text("action"),
                types: text("mimeType"),
                data,
                ..Address::default()
            }))
        });
        let opens = self.class(element, "fragment").map(Destination::Fragment).or(intent);
        let is_heading = element.name().ends_with("Category") || element.attr("title").is_none();
        if !is_heading {
            let control = self.control(element, ControlKind::Preference, class);
            self.layout.controls.push(Control { opens, ..control });
        }
        element.childrens().for_each(|child| self.preference(child));
    }

    fn navigation(&mut self, element: &Element) {
        let referent = |name| self.apk.resources.referent(element, name);
        let destination = match element.name() {
            "navigation" => referent("startDestination").map(Destination::Named),
            "action" => referent("destination").map(Destination::Named),
            "activity" => Some(Destination::Intent(Box::new(Address {
                components: self.class(element, "name").into_iter().collect(),
                actions: self.text(element, "action").into_iter().collect(),
                ..Address::default()
            }))),
            "fragment" | "dialog" => self.class(element, "name").map(Destination::Fragment),
            _ => None,
        };
        if let Some(destination) = destination {
            // The first element read is the graph's root, which a layout names by its file.
            let file = self.included.last().filter(|_| element.name() == "navigation");
            let file = file.and_then(|&id| self.apk.resources.own_name(id));
            let names = referent("id").into_iter().chain(file);
            self.layout.destinations.extend(names.map(|name| (name, destination.clone())));
        }
        if element.name() == "include" {
            self.include_attribute(element, "graph");
        }
        element.childrens().for_each(|child| self.navigation(child));
    }
}
