//! Renaming. It is refused unless every name keeps its meaning, and if that is in doubt the edited script is analysed again.

use std::collections::BTreeMap;

use aeting_cspm::syntax::{Buffers, Builtin, Span, check_syntax};
use aeting_cspm::types::ItemKind;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::names::Target;
use crate::project::Project;
use crate::workspace::Workspace;

pub fn rename(workspace: &Workspace, target: &Target, name: &str) -> Result<Value, String> {
    let is_word = name.chars().all(|it| it.is_alphanumeric() || "_'".contains(it));
    if !is_word || check_syntax("name", &format!("channel {name}")).is_err() {
        return Err(format!("`{}` is not a name", name.escape_debug()));
    }
    let closed: Vec<_> = workspace.including(&target.path).collect();
    let mut places = Vec::new();
    for project in workspace.projects.iter().chain(&closed) {
        let uses = target.uses(project);
        if uses.iter().any(|&name| project.analysis.kind(name) == ItemKind::Builtin) {
            return Err("a built-in function cannot be renamed".into());
        }
        if !uses.is_empty() && !keeps_meaning(project, &workspace.buffers, &uses, name) {
            return Err(format!("`{name}` would clash with another name, or change what one refers to"));
        }
        places.extend(uses.into_iter().filter_map(|name| project.place(name)));
    }
    let mut changes = BTreeMap::<_, Vec<_>>::new();
    for (path, range) in places.into_iter().unique() {
        changes.entry(workspace.uri(path)).or_default().push(json!({ "range": range, "newText": name }));
    }
    Ok(json!({ "changes": changes }))
}

fn keeps_meaning(project: &Project, buffers: &Buffers, uses: &[Span], name: &str) -> bool {
    let sources = project.analysis.sources();
    // A name that is written nowhere can capture nothing, except that a `Timed` section uses `tock` without writing it.
    let is_new = Builtin::named(name).is_none() && sources.files().all(|(_, text)| !text.contains(name));
    if is_new && ![name, sources.text(uses[0])].contains(&"tock") {
        return true;
    }
    let mut buffers = buffers.clone();
    for (path, file, text) in project.texts() {
        let ranges = uses.iter().filter_map(|&it| sources.range(it)).filter(|it| it.0 == file).map(|it| it.1);
        let mut text = text.to_owned();
        ranges
            .unique()
            .sorted_by_key(|range| range.start)
            .rev()
            .for_each(|range| text.replace_range(range, name));
        buffers.insert(path, text);
    }
    project.paths().next().is_some_and(|root| {
        let renamed = Project::new(&buffers, root);
        binder_numbers(&renamed) == binder_numbers(project)
            && renamed.analysis.errors().len() <= project.analysis.errors().len()
    })
}

/// For each name in order, the position of its binder in that order.
fn binder_numbers(project: &Project) -> Vec<usize> {
    let references = project.analysis.references();
    references.iter().map(|&(_, binder)| references.partition_point(|it| it.0 < binder)).collect()
}
