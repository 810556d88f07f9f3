//! Which file an import means, and under what name a test can import a file.
//!
//! Python's search path is not known without running the suite, so an absolute import is tried from the importing
//! file's folder and from each folder above it.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;
use ruff_python_ast::Stmt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::{Source, each_statement};
use crate::{ids::id, route::literal};

id! {
    /// A Python file.
    pub(super) FileId
}

/// How many imports in a row are followed out of the suite, to find base classes and constants.
const OUTSIDE_DEPTH: usize = 3;

/// A module as an import spells it: so many dots, and a dotted name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ModuleName<'a> {
    pub level: u32,
    pub dotted: &'a str,
}

impl ModuleName<'_> {
    /// Each folder that the name may start from, with the path that it then spells.
    fn candidates(self, folder: &Path) -> impl Iterator<Item = (&Path, PathBuf)> {
        let (skipped, tried) = if self.level == 0 { (0, usize::MAX) } else { (self.level as usize - 1, 1) };
        let parts: PathBuf = self.dotted.split('.').collect();
        folder.ancestors().skip(skipped).take(tried).map(move |root| (root, root.join(&parts)))
    }
}

/// The modules that a file imports at its top level, each with the names that it takes from it.
fn imported(source: &Source) -> Vec<(ModuleName<'_>, Vec<&str>)> {
    let mut modules = Vec::new();
    each_statement(&source.tree.body, |statement| match statement {
        Stmt::Import(import) => {
            modules.extend(
                import.names.iter().map(|alias| (ModuleName { level: 0, dotted: &alias.name }, Vec::new())),
            );
        }
        Stmt::ImportFrom(import) => {
            let name =
                ModuleName { level: import.level, dotted: import.module.as_deref().unwrap_or_default() };
            modules.push((name, import.names.iter().map(|alias| alias.name.as_str()).collect()));
        }
        _ => {}
    });
    modules
}

/// Adds the files outside the suite that the sources from `first` on import. One that cannot be parsed is only not
/// looked into.
pub(super) fn add_outside(sources: &mut Vec<Source>, first: usize) {
    let mut known: FxHashSet<_> = sources.iter().map(Source::module).collect();
    let mut done = first;
    for _ in 0..OUTSIDE_DEPTH {
        let imports = sources[done..]
            .iter()
            .flat_map(|source| imported(source).into_iter().map(|it| (source.folder(), it)));
        let file_of = |module: &Path| {
            [module.with_added_extension("py"), module.join("__init__.py")]
                .into_iter()
                .find(|file| file.is_file())
        };
        let mut files = Vec::new();
        for (folder, (name, members)) in imports.unique() {
            let exists =
                |module: &PathBuf| known.contains(module) || module.is_dir() || file_of(module).is_some();
            let Some(module) = name.candidates(folder).map(|(_, module)| module).find(exists) else {
                continue;
            };
            let modules = members.iter().map(|member| module.join(member)).chain([module.clone()]);
            files.extend(
                modules.filter(|module| !known.contains(module)).filter_map(|module| file_of(&module)),
            );
        }
        let files = files.into_iter().unique().collect_vec();
        let added: Vec<_> =
            files.into_par_iter().filter_map(|file| Source::parse(&file.clone(), file, true).ok()).collect();
        known.extend(added.iter().map(Source::module));
        done = sources.len();
        sources.extend(added);
    }
}

/// The modules and packages that have been read.
pub(super) struct Modules<'a> {
    sources: &'a [Source],
    /// The absolute path of the folder of the page objects.
    pub suite: &'a Path,
    /// A folder with no `__init__.py` has no file.
    files: FxHashMap<PathBuf, Option<FileId>>,
    last_names: FxHashSet<String>,
}

impl<'a> Modules<'a> {
    pub fn new(suite: &'a Path, sources: &'a [Source]) -> Self {
        let folders = sources.iter().map(Source::folder).unique().flat_map(Path::ancestors);
        let mut files: FxHashMap<_, _> = folders.map(|folder| (folder.to_owned(), None)).collect();
        files.extend(
            sources.iter().enumerate().map(|(index, source)| (source.module(), Some(FileId::new(index)))),
        );
        let last_names =
            files.keys().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        Self { sources, suite, files, last_names }
    }

    /// The path of the module that a file means by this name.
    pub fn resolve(&self, from: FileId, name: ModuleName<'_>) -> Option<&Path> {
        if name.level == 0 && !self.last_names.contains(name.dotted.rsplit('.').next()?) {
            return None;
        }
        let found =
            name.candidates(self.sources[from.index()].folder()).find_map(|(_, module)| self.at(&module));
        // A suite that was copied out of its project still spells the packages that were above it.
        let mut tails =
            name.dotted.match_indices('.').map(|(dot, _)| name.dotted[dot + 1..].replace('.', "/"));
        found.or_else(|| tails.find_map(|tail| self.at(&self.suite.join(tail))))
    }

    /// The module of this path, if there is one.
    pub fn at(&self, module: &Path) -> Option<&Path> {
        Some(self.files.get_key_value(module)?.0)
    }

    pub fn file(&self, module: &Path) -> Option<FileId> {
        *self.files.get(module)?
    }

    /// The folders that must be on Python's search path, the one that most imports start from first.
    pub fn roots(&self) -> Vec<PathBuf> {
        let mut votes = FxHashMap::<&Path, usize>::default();
        let mut is_package = false;
        for source in self.sources.iter().filter(|source| !source.is_for_tests) {
            for (name, _) in imported(source) {
                is_package |= name.level > 0 && !source.is_outside;
                if name.level == 0
                    && name.dotted.rsplit('.').next().is_some_and(|last| self.last_names.contains(last))
                    && let Some((root, _)) =
                        name.candidates(source.folder()).find(|(_, it)| self.files.contains_key(it))
                {
                    *votes.entry(root).or_default() += 1;
                }
            }
        }
        let mut packages = self.suite.ancestors().skip(usize::from(is_package));
        let top = packages.find(|folder| !folder.join("__init__.py").exists()).unwrap_or(self.suite);
        let voted =
            votes.into_iter().sorted_by_key(|&(root, votes)| (Reverse(votes), root)).map(|(root, _)| root);
        let mut roots = voted.map(Path::to_owned).collect_vec();
        if !roots.iter().any(|root| self.suite.starts_with(root) && !(is_package && root == self.suite)) {
            roots.insert(0, top.into());
        }
        roots
    }
}

/// The dotted name of a file from the first root that gives it one that `import` can spell.
pub(super) fn module_name(source: &Source, roots: &[PathBuf]) -> Option<String> {
    let module = source.module();
    roots.iter().find_map(|root| {
        let parts: Vec<_> =
            module.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
        (!parts.is_empty() && parts.iter().all(|part| literal::is_identifier(part))).then(|| parts.join("."))
    })
}
