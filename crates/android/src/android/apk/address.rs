//! What an intent says of its target, and the tests by which Android matches it with a filter.

use super::manifest::{Filter, PathRule};

pub(crate) const DEFAULT: &str = "android.intent.category.DEFAULT";

/// Each list holds what the property may be, and is empty if the property is not set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Address {
    pub components: Vec<String>,
    pub packages: Vec<String>,
    pub actions: Vec<String>,
    /// One list for each category that was added.
    pub categories: Vec<Vec<String>>,
    /// Each URI, and whether it is known to its end.
    pub data: Vec<(String, bool)>,
    pub types: Vec<String>,
    /// Whether the data or the type is set to something unknown.
    pub has_unknown_data: bool,
    /// Whether the intent, its component or its action is unknown.
    pub is_unknown: bool,
}

impl Address {
    /// The actions under which a filter accepts this intent. An intent with no action has none to give.
    pub fn accepted_by(&self, filter: &Filter) -> Option<Vec<&str>> {
        let actions: Vec<_> = self
            .actions
            .iter()
            .filter(|action| filter.actions.contains(action))
            .map(String::as_str)
            .collect();
        let has_only_data = self.actions.is_empty() && !(self.data.is_empty() && self.types.is_empty());
        let has_action =
            !actions.is_empty() || has_only_data && !self.is_unknown && !filter.actions.is_empty();
        let has_categories =
            self.categories.iter().all(|any| any.iter().any(|category| filter.categories.contains(category)));
        // Unknown data under one of Android's actions is far likelier to be for another app.
        let has_data = match self.has_unknown_data {
            true if actions.iter().any(|action| !action.starts_with("android.")) => {
                !(filter.schemes.is_empty() && filter.types.is_empty())
            }
            true if self.data.is_empty() && self.types.is_empty() => false,
            _ => self.type_fits(filter) && self.uri_fits(filter),
        };
        (has_action && has_categories && has_data).then_some(actions)
    }

    fn type_fits(&self, filter: &Filter) -> bool {
        let fits = |given: &String, wanted: &String| {
            let mut parts = given.split('/').zip(wanted.split('/'));
            parts.all(|(given, wanted)| given == wanted || given == "*" || wanted == "*")
        };
        match self.types.is_empty() {
            true => filter.types.is_empty(),
            false => self.types.iter().any(|given| filter.types.iter().any(|wanted| fits(given, wanted))),
        }
    }

    fn uri_fits(&self, filter: &Filter) -> bool {
        if filter.schemes.is_empty() {
            // A filter that names only types takes local data too.
            let is_local =
                |(uri, _): &(String, bool)| uri.starts_with("content:") || uri.starts_with("file:");
            return self.data.is_empty() || !filter.types.is_empty() && self.data.iter().any(is_local);
        }
        self.data.iter().any(|(uri, is_whole)| uri_fits(uri, *is_whole, filter))
    }

    /// The authorities of the `content:` URIs.
    pub fn authorities(&self) -> impl Iterator<Item = &str> {
        self.data.iter().filter_map(|(uri, _)| uri.strip_prefix("content://")?.split(['/', '?']).next())
    }
}

fn uri_fits(uri: &str, is_whole: bool, filter: &Filter) -> bool {
    let Some((scheme, rest)) = uri.split_once(':') else { return false };
    if !filter.schemes.iter().any(|wanted| wanted == scheme) {
        return false;
    }
    if filter.hosts.is_empty() {
        return true;
    }
    let Some(rest) = rest.strip_prefix("//") else { return false };
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let authority = authority.rsplit('@').next().unwrap_or(authority);
    let (host, port) = authority.split_once(':').map_or((authority, None), |(host, port)| (host, Some(port)));
    let host_fits = |(wanted, wanted_port): &(String, Option<String>)| {
        let is_named = wanted.strip_prefix('*').map_or(host == wanted, |suffix| host.ends_with(suffix));
        is_named && wanted_port.as_deref().is_none_or(|wanted| Some(wanted) == port)
    };
    let path_fits = |rule: &PathRule| match rule {
        PathRule::Exact(wanted) if is_whole => path == wanted,
        PathRule::Exact(wanted) => wanted.starts_with(path),
        PathRule::Prefix(wanted) => path.starts_with(wanted) || !is_whole && wanted.starts_with(path),
        PathRule::Suffix(wanted) => !is_whole || path.ends_with(wanted),
        PathRule::Pattern(pattern) => !is_whole || glob(pattern).is_some_and(|glob| glob.is_match(path)),
    };
    filter.hosts.iter().any(host_fits) && (filter.paths.is_empty() || filter.paths.iter().any(path_fits))
}

/// A `pathPattern`, in which only `.`, `*` and `\` are special.
fn glob(pattern: &str) -> Option<regex::Regex> {
    let (mut expression, mut letters) = (String::from("^"), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '.' | '*' => expression.push(letter),
            '\\' => expression += &regex::escape(&letters.next()?.to_string()),
            _ => expression += &regex::escape(&letter.to_string()),
        }
    }
    regex::Regex::new(&(expression + "$")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_is_matched_by_scheme_host_port_and_path() {
        let filter = Filter {
            schemes: vec!["app".into()],
            hosts: vec![("*.example.org".into(), Some("80".into())), ("open".into(), None)],
            paths: vec![PathRule::Prefix("/notes/".into()), PathRule::Pattern("/.*\\.pdf".into())],
            ..Filter::default()
        };
        for (uri, is_whole, expected) in [
            ("app://open/notes/1?x=/", true, true),
            ("app://me@www.example.org:80/a.pdf", true, true),
            ("app://www.example.org/a.pdf", true, false),
            ("app://open/apdf", true, false),
            ("app://open/no", false, true),
            ("app://shut/notes/", false, false),
            ("web://open/notes/1", true, false),
            ("app:open", true, false),
        ] {
            assert_eq!(uri_fits(uri, is_whole, &filter), expected, "{uri}");
        }
    }
}
