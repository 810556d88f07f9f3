//! What the XML of layouts, menus, preference screens and navigation graphs puts on a screen.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{
    Apk,
    address::Address,
    manifest::qualify,
    resources::{Element, id_attribute, reference},
};
use crate::{
    android::names::{descriptor, java_name},
    scenario::{END_DRAWER, START_DRAWER, Widget},
};

/// `android.R.id.list`.
pub(crate) const LIST: u32 = 0x0102_000a;
const PICKER: &str = "android.widget.NumberPicker";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ControlKind {
    #[default]
    View,
    MenuItem,
    /// An item of a menu that is always unfolded: that of a drawer or a bottom bar.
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

#[derive(Clone, Debug, Default)]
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
    /// The widgets to tap first, as for an item of a submenu.
    pub parents: Vec<Widget>,
    /// The ids of the views that it lies in, the outermost first.
    pub containers: Vec<u32>,
    /// The drawer layout that hides it until it is opened, and the callback of that gesture.
    pub drawer: Option<(Widget, &'static str)>,
    /// Whether the XML makes it invisible.
    pub is_hidden: bool,
    /// Whether the XML disables it.
    pub is_disabled: bool,
    /// Whether the XML makes it checked.
    pub is_checked: bool,
    /// Whether it is an item of a menu that always shows in the app bar.
    pub is_action: bool,
    /// Whether it is an item whose place in the app bar a view takes, so that the item itself is never chosen.
    pub has_action_view: bool,
    /// The description of a toolbar's navigation icon.
    pub icon: Option<String>,
    /// An entry of a list preference that is not its default.
    pub choice: Option<String>,
}

impl Control {
    /// A view of which no more is known than this.
    pub fn view(widget: Widget) -> Self {
        Self { class: widget.class.clone(), widget, ..Self::default() }
    }

    /// Takes the id from an item of a menu that pops up, where only its title shows.
    pub fn show_in_popup(&mut self) {
        if self.kind == ControlKind::MenuItem && self.widget.attribute("title").is_some() {
            self.widget.attributes.remove("android:id");
        }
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
    /// The navigation graphs that those come from.
    pub graphs: Vec<u32>,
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
    /// Where the element that is being read lies, as for a [`Control`].
    containers: Vec<u32>,
    drawer: Option<(Widget, &'static str)>,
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
        let (included, containers) = Default::default();
        let mut reader =
            Reader { apk: self.apk, layout: Layout::default(), included, containers, drawer: None };
        let layout = reader.include(id, ControlKind::MenuItem).map(|()| Arc::new(reader.layout));
        cache().insert(id, layout.clone());
        layout
    }
}

/// Gives an `instance` to each control that looks like an earlier one, so that its locator matches it alone.
fn number_twins(controls: &mut [Control]) {
    let mut counts = FxHashMap::<_, usize>::default();
    for control in
        controls.iter_mut().filter(|control| control.widget.is_named() || control.widget.class == PICKER)
    {
        let mut looks = control.widget.attributes.clone();
        looks.retain(|name, _| name != "instance" && name != "android:key");
        // In the open menu, items differ only by their titles.
        if control.kind == ControlKind::MenuItem && !control.is_action {
            looks.remove("android:id");
        }
        let count = counts.entry((looks, control.parents.clone())).or_default();
        if *count > 0 {
            control.widget.attributes.insert("instance".into(), count.to_string());
        }
        *count += 1;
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
        self.layout.graphs.extend((kind == "navigation").then_some(id));
        for root in self.apk.resources.xml(id) {
            let first = self.layout.controls.len();
            stacker::maybe_grow(256 << 10, 4 << 20, || match kind {
                "layout" => self.view(&root),
                "menu" => self.menu(&root, items, &[]),
                "navigation" => self.navigation(&root),
                _ if root.name().to_lowercase().contains("preference") => {
                    root.childrens().for_each(|child| self.preference(child, &[]))
                }
                _ => {}
            });
            number_twins(&mut self.layout.controls[first..]);
        }
        Some(())
    }

    fn include_attribute(&mut self, element: &Element, name: &str) -> Option<()> {
        // A toolbar folds its menu as an activity does.
        let is_toolbar = element.name().ends_with("Toolbar") || element.name().ends_with("AppBar");
        self.include(
            self.id(element, name)?,
            if is_toolbar { ControlKind::MenuItem } else { ControlKind::Tab },
        )
    }

    /// The resource that an attribute refers to.
    fn id(&self, element: &Element, name: &str) -> Option<u32> {
        reference(&self.apk.resources.written(element, name)?)
    }

    fn text(&self, element: &Element, name: &str) -> Option<String> {
        // A text with bytes that are no characters cannot be matched on a device, so it counts as unknown.
        // So does an attribute of the theme.
        let is_usable = |text: &String| {
            let is_of_theme = text.starts_with('?') && reference(&text.replacen('?', "@", 1)).is_some();
            !text.is_empty() && !text.contains(char::REPLACEMENT_CHARACTER) && !is_of_theme
        };
        self.apk.resources.attribute(element, name).filter(is_usable)
    }

    fn class(&self, element: &Element, name: &str) -> Option<String> {
        self.text(element, name).map(|class| qualify(self.apk.package(), &class))
    }

    fn control(&self, element: &Element, kind: ControlKind, class: String) -> Control {
        let name = self.apk.resources.referent(element, "id");
        let texts = ["text", "title", "hint", "contentDescription", "key", "inputType"].into_iter();
        let attributes = (texts
            .filter_map(|name| Some((format!("android:{name}"), self.text(element, name)?))))
        .chain(id_attribute(name.as_deref()).map(|id| ("android:id".into(), id)));
        let widget = Widget { class, attributes: attributes.collect() };
        let is = |name, value| self.text(element, name).is_some_and(|it| it == value);
        let shows = |flag| self.text(element, "showAsAction").is_some_and(|it| it.contains(flag));
        let views = ["actionViewClass", "actionLayout", "actionProviderClass"];
        Control {
            kind,
            id: self.id(element, "id"),
            name: if kind == ControlKind::Preference { self.text(element, "key") } else { name },
            on_click: self.text(element, "onClick"),
            containers: self.containers.clone(),
            drawer: self.drawer.clone(),
            is_hidden: is("visibility", "gone") || is("visibility", "invisible") || is("visible", "false"),
            is_disabled: is("enabled", "false"),
            is_checked: is("checked", "true"),
            is_action: shows("always"),
            has_action_view: views.iter().any(|name| element.attr(name).is_some())
                && (shows("always") || shows("ifRoom"))
                && !shows("collapseActionView"),
            icon: self.text(element, "navigationContentDescription"),
            ..Control::view(widget)
        }
    }

    fn view(&mut self, element: &Element) {
        let (first, depth) = (self.layout.controls.len(), self.containers.len());
        let id = self.id(element, "id");
        match element.name() {
            "include" => {
                self.containers.extend(id);
                self.include_attribute(element, "layout");
                self.containers.truncate(depth);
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
                let mut control = self.control(element, ControlKind::View, class);
                // A number picker describes itself to accessibility, and leaves its id out.
                if self.apk.program.lineage(&descriptor(&control.class)).any(|it| java_name(it) == PICKER) {
                    control.widget = Widget { class: PICKER.into(), ..Widget::default() };
                }
                self.layout.controls.push(control);
                self.containers.extend(id);
                for name in ["layout", "headerLayout", "menu"] {
                    self.include_attribute(element, name);
                }
            }
        }
        let outer = self.drawer.clone();
        for child in element.childrens() {
            if element.name().ends_with("DrawerLayout") {
                let edge = self.drawer_edge(child);
                self.drawer = edge.map(|edge| (self.layout.controls[first].widget.clone(), edge));
            }
            self.view(child);
        }
        self.drawer = outer;
        self.containers.truncate(depth);
    }

    /// The callback of the gesture that opens a child of a drawer layout, unless the child is the main content.
    fn drawer_edge(&self, child: &Element) -> Option<&'static str> {
        self.text(child, "layout_gravity")?.split('|').find_map(|gravity| match gravity {
            "start" | "left" => Some(START_DRAWER),
            "end" | "right" => Some(END_DRAWER),
            _ => None,
        })
    }

    fn menu(&mut self, element: &Element, kind: ControlKind, parents: &[Widget]) {
        let mut parents = parents.to_vec();
        if element.name() == "item" {
            let mut item = self.control(element, kind, "android.view.MenuItem".into());
            if !parents.is_empty() {
                item.show_in_popup();
            }
            let opens = item.name.clone().map(Destination::Named);
            self.layout.controls.push(Control { parents: parents.clone(), opens, ..item.clone() });
            // A drawer shows its submenus unfolded.
            parents.extend((kind == ControlKind::MenuItem).then_some(item.widget));
        }
        element.childrens().for_each(|child| self.menu(child, kind, &parents));
    }

    fn preference(&mut self, element: &Element, parents: &[Widget]) {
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
        let is_heading = element.name().ends_with("Category") || self.text(element, "title").is_none();
        let mut inner = parents.to_vec();
        if !is_heading {
            let mut control = self.control(element, ControlKind::Preference, class);
            // A preference's row has the ids of its layout, and not the one that the XML gives it.
            control.widget.attributes.remove("android:id");
            // The preferences in a nested screen show once it is tapped.
            inner.extend(element.name().ends_with("PreferenceScreen").then(|| control.widget.clone()));
            let (choice, parents) = (self.choice(element), parents.to_vec());
            self.layout.controls.push(Control { opens, choice, parents, ..control });
        }
        element.childrens().for_each(|child| self.preference(child, &inner));
    }

    fn choice(&self, preference: &Element) -> Option<String> {
        let array = |name| self.id(preference, name).map_or_else(Vec::new, |id| self.apk.resources.array(id));
        let (values, default) = (array("entryValues"), self.text(preference, "defaultValue"));
        // With no default, an app mostly behaves as for the first entry.
        let other = values.iter().position(|value| default.is_some() && *value != default).unwrap_or(1);
        let entries = array("entries");
        entries.get(other).or(entries.first())?.clone()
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
