//! The manifest: an app's components, and the filters that say which intents each accepts.

use itertools::Itertools;

use super::resources::{Element, Resources, is_collapsed, reference};

pub(crate) const MAIN: &str = "android.intent.action.MAIN";

pub(crate) struct Manifest {
    pub package: String,
    pub version: Option<String>,
    pub min_sdk: u32,
    pub target_sdk: u32,
    /// Whether Android refuses to install the base APK without its splits.
    pub needs_splits: bool,
    /// The values of `android:process`.
    pub processes: Vec<String>,
    pub application: Option<String>,
    pub components: Vec<Component>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum ComponentKind {
    Activity,
    Service,
    Receiver,
    Provider,
}

pub(crate) struct Component {
    pub kind: ComponentKind,
    /// The name that intents use, as in `com.example.Main`.
    pub name: String,
    /// The class behind it, which differs from the name for an activity alias.
    pub class: String,
    pub exported: bool,
    pub enabled: bool,
    /// The permission that a caller needs.
    pub permission: Option<String>,
    /// The permissions that a caller needs to read from a provider, and to write to it.
    pub read_permission: Option<String>,
    pub write_permission: Option<String>,
    pub shows_when_locked: bool,
    pub authorities: Vec<String>,
    pub filters: Vec<Filter>,
    /// All that the manifest says of it, in a form that is the same in two builds unless the entry was edited.
    /// That of the launcher's activity includes the attributes of the application.
    pub declaration: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Filter {
    pub actions: Vec<String>,
    pub categories: Vec<String>,
    pub schemes: Vec<String>,
    pub hosts: Vec<(String, Option<String>)>,
    pub paths: Vec<PathRule>,
    pub types: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PathRule {
    Exact(String),
    Prefix(String),
    Suffix(String),
    Pattern(String),
}

fn children<'a>(element: &'a Element, name: &'a str) -> impl Iterator<Item = &'a Element> {
    element.childrens().filter(move |child| child.name() == name)
}

impl Manifest {
    /// Merges the manifests of an app's splits, the base first.
    pub(super) fn new(package: &str, roots: &[Element], resources: &Resources) -> Self {
        let base = &roots[0];
        let applications = || roots.iter().flat_map(|root| children(root, "application"));
        let sdk =
            |name| children(base, "uses-sdk").find_map(|sdk| resources.attribute(sdk, name)?.parse().ok());
        let min_sdk = sdk("minSdkVersion").unwrap_or(1);
        let declarations =
            applications().flat_map(|application| application.childrens().chain([application]));
        Self {
            package: package.into(),
            version: resources.attribute(base, "versionName"),
            min_sdk,
            target_sdk: sdk("targetSdkVersion").unwrap_or(min_sdk),
            needs_splits: resources
                .attribute(base, "requiredSplitTypes")
                .is_some_and(|types| !types.is_empty())
                || applications().chain([base]).any(|it| {
                    resources.attribute(it, "isSplitRequired").is_some_and(|value| value != "false")
                }),
            processes: declarations.filter_map(|element| resources.attribute(element, "process")).collect(),
            application: applications().find_map(|app| app.attr("name")).map(|name| qualify(package, name)),
            components: applications()
                .flat_map(|application| application.childrens().map(move |element| (application, element)))
                .filter_map(|(application, element)| Component::new(package, application, element, resources))
                .collect(),
        }
    }
}

/// Expands a class name that is written relative to the package.
pub(crate) fn qualify(package: &str, name: &str) -> String {
    match name.find('.') {
        Some(0) => format!("{package}{name}"),
        None => format!("{package}.{name}"),
        Some(_) => name.into(),
    }
}

/// An element's name and attributes, with the name and any text of a resource in place of its id.
fn declaration(element: &Element, resources: &Resources) -> String {
    let resolved = |value: &str| match reference(value).and_then(|id| Some((id, resources.name(id)?))) {
        Some((id, name)) if name.starts_with("string/") => resources.text(id).unwrap_or(name),
        Some((_, name)) if is_collapsed(&name) => String::new(),
        Some((_, name)) => name,
        None => value.into(),
    };
    let attributes = element.attributes().map(|it| format!("{}={}", it.name(), resolved(it.value())));
    format!("{} {}", element.name(), attributes.sorted().format(" "))
}

impl Component {
    fn new(package: &str, application: &Element, element: &Element, resources: &Resources) -> Option<Self> {
        let kind = match element.name() {
            "activity" | "activity-alias" => ComponentKind::Activity,
            "service" => ComponentKind::Service,
            "receiver" => ComponentKind::Receiver,
            "provider" => ComponentKind::Provider,
            _ => return None,
        };
        let text = |name| resources.attribute(element, name);
        let class = |name| text(name).map(|class| qualify(package, &class));
        let flag = |name| text(name).map(|value| value != "false");
        let name = class("name")?;
        let filters: Vec<_> =
            children(element, "intent-filter").map(|filter| Filter::new(filter, resources)).collect();
        // An alias inherits no permission.
        let inherited =
            resources.attribute(application, "permission").filter(|_| element.name() != "activity-alias");
        let permission =
            |name| text(name).or(text("permission")).or(inherited.clone()).filter(|it| !it.is_empty());
        let mut component = Self {
            kind,
            class: class("targetActivity").unwrap_or_else(|| name.clone()),
            name,
            exported: flag("exported").unwrap_or(!filters.is_empty()),
            enabled: ![application, element]
                .iter()
                .any(|element| resources.is_always_false(element, "enabled")),
            permission: permission("permission"),
            read_permission: permission("readPermission"),
            write_permission: permission("writePermission"),
            shows_when_locked: flag("showWhenLocked").or(flag("showOnLockScreen")).unwrap_or(false),
            authorities: text("authorities").iter().flat_map(|all| all.split(';')).map(Into::into).collect(),
            filters,
            declaration: String::new(),
        };
        let elements = [element].into_iter().chain(element.descendants());
        let elements = elements.chain(component.is_launcher().then_some(application));
        component.declaration = elements.map(|element| declaration(element, resources)).join("\n");
        Some(component)
    }

    pub fn filter_for(&self, action: &str) -> Option<&Filter> {
        self.filters.iter().find(|filter| filter.actions.iter().any(|own| own == action))
    }

    pub fn is_launcher(&self) -> bool {
        let launches = |filter: &Filter| {
            filter.actions.iter().any(|action| action == MAIN)
                && filter.categories.iter().any(|category| {
                    category.ends_with(".category.LAUNCHER") || category.ends_with(".LEANBACK_LAUNCHER")
                })
        };
        self.kind == ComponentKind::Activity && self.enabled && self.filters.iter().any(launches)
    }
}

impl Filter {
    fn new(element: &Element, resources: &Resources) -> Self {
        let all =
            |tag, name| children(element, tag).filter_map(move |child| resources.attribute(child, name));
        let host = |data| Some((resources.attribute(data, "host")?, resources.attribute(data, "port")));
        Self {
            actions: all("action", "name").collect(),
            categories: all("category", "name").collect(),
            schemes: all("data", "scheme").collect(),
            hosts: children(element, "data").filter_map(host).collect(),
            paths: all("data", "path")
                .map(PathRule::Exact)
                .chain(all("data", "pathPrefix").map(PathRule::Prefix))
                .chain(all("data", "pathSuffix").map(PathRule::Suffix))
                .chain(all("data", "pathPattern").map(PathRule::Pattern))
                .collect(),
            types: all("data", "mimeType").collect(),
        }
    }
}
