//! Answers about names: hover, definition, references, outline and completion.

use std::path::{Path, PathBuf};

use aeting_cspm::syntax::Span;
use aeting_cspm::types::{Item, ItemKind};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::project::Project;
use crate::protocol::{Position, Range};
use crate::workspace::Workspace;

pub fn hover(project: &mut Project, path: &Path, position: Position) -> Option<Value> {
    let (name, ty) = project.analysis.type_at(project.point(path, position)?)?;
    let value = format!("```csp\n{} :: {ty}\n```", project.analysis.sources().text(name));
    Some(json!({ "contents": { "kind": "markdown", "value": value }, "range": project.place(name)?.1 }))
}

/// A binder, by a place that means the same in every project.
pub struct Target {
    pub path: PathBuf,
    pub range: Range,
}

impl Target {
    /// The binder of the name at a position.
    pub fn at(project: &Project, path: &Path, position: Position) -> Option<Self> {
        let (_, binder) = project.analysis.reference_at(project.point(path, position)?)?;
        project.place(binder).map(|(path, range)| Self { path: path.into(), range })
    }

    /// Every name in a project that refers to it, its binder too, in ascending order.
    pub fn uses(&self, project: &Project) -> Vec<Span> {
        // A file that is included in several modules has a binder in each.
        let is_target = |binder| project.range_in(&self.path, binder) == Some(self.range);
        let references = project.analysis.references();
        let binders: Vec<_> =
            references.iter().filter(|it| it.0 == it.1 && is_target(it.1)).map(|it| it.1).collect();
        references.iter().filter(|it| binders.contains(&it.1)).map(|it| it.0).collect()
    }
}

pub fn references(workspace: &Workspace, target: &Target, with_binder: bool) -> Value {
    let closed: Vec<_> = workspace.including(&target.path).collect();
    let places = (workspace.projects.iter().chain(&closed))
        .flat_map(|project| target.uses(project).into_iter().filter_map(|name| project.place(name)))
        .filter(|&place| with_binder || place != (&target.path, target.range));
    places.unique().map(|(path, range)| json!({ "uri": workspace.uri(path), "range": range })).collect()
}

/// The declarations and assertions of a file. Members lie under their module, and constructors under their datatype.
pub fn outline(project: &Project, path: &Path) -> Value {
    let mut items = project.analysis.outline();
    items.retain(|item| item.kind != ItemKind::Builtin && project.range_in(path, item.name).is_some());
    let mut symbols = nested(project, &items);
    for assertion in project.analysis.assertions() {
        let name = project.analysis.sources().text(assertion.span).split_whitespace().join(" ");
        let range = project.range_in(path, assertion.span);
        symbols.extend(
            range.map(|range| json!({ "name": name, "kind": 17, "range": range, "selectionRange": range })),
        );
    }
    symbols.into()
}

fn nested(project: &Project, mut items: &[Item]) -> Vec<Value> {
    let mut symbols = Vec::new();
    while let [item, rest @ ..] = items {
        let has_members = matches!(item.kind, ItemKind::Module | ItemKind::Type);
        let members =
            rest.iter().take_while(|member| has_members && item.declaration.contains(member.name)).count();
        let range = |span| project.place(span).map(|(_, range)| range);
        symbols.push(json!({
            "name": project.analysis.sources().text(item.name),
            "kind": kinds(item.kind).0,
            "range": range(item.declaration),
            "selectionRange": range(item.name),
            "children": nested(project, &rest[..members]),
        }));
        items = &rest[members..];
    }
    symbols
}

pub fn completion(project: &Project, path: &Path, position: Position) -> Option<Value> {
    let point = project.point(path, position)?;
    let (_, bytes) = project.analysis.sources().range(point)?;
    let (_, _, text) = project.texts().find(|(own, ..)| *own == path)?;
    // Editors end a word at `::`, so the range to replace is given.
    let before = &text[..bytes.start];
    let typed =
        &before[before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_':".contains(it)).len()..];
    let typed = match typed
        .match_indices(':')
        .rfind(|&(at, _)| !typed[at..].starts_with("::") && !typed[..at].ends_with(':'))
    {
        Some((colon, _)) => &typed[colon + 1..],
        None => typed,
    };
    let start = Position { character: position.character.saturating_sub(typed.len() as u32), ..position };
    let range = Range { start, end: position };
    let names = project.analysis.completions(point).into_iter().unique_by(|&(name, _)| name);
    let wanted = typed.to_ascii_lowercase();
    let names = names.filter(|(name, _)| name.to_ascii_lowercase().contains(&wanted));
    let mut names = names.enumerate().map(|(rank, (name, kind))| {
        json!({
            "label": name,
            "kind": kinds(kind).1,
            "sortText": format!("{rank:06}"),
            "textEdit": { "range": range, "newText": name },
        })
    });
    let items: Vec<_> = names.by_ref().take(MOST_COMPLETIONS).collect();
    Some(json!({ "items": items, "isIncomplete": names.next().is_some() }))
}

/// With more, the editor is told to ask again as the user types.
const MOST_COMPLETIONS: usize = 500;

/// The protocol's `SymbolKind` and `CompletionItemKind`.
fn kinds(kind: ItemKind) -> (u8, u8) {
    match kind {
        ItemKind::Module => (2, 9),
        ItemKind::Type => (10, 13),
        ItemKind::Constructor => (22, 20),
        ItemKind::Channel => (24, 23),
        ItemKind::Process => (5, 7),
        ItemKind::Function | ItemKind::Builtin => (12, 3),
        ItemKind::Value => (14, 21),
    }
}
