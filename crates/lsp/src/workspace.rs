//! The editor's open documents, and the root scripts that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aeting_cspm::syntax::{Buffers, Code, Disk, Files};
use aeting_report::suite::Input;

use crate::project::Project;
use crate::protocol::{path_of, uri_of};

pub struct Workspace {
    pub buffers: Buffers,
    /// The URI under which the editor has opened each canonical path.
    open: BTreeMap<PathBuf, String>,
    /// Each open document is in at least one of these, once they have been brought up to date.
    pub projects: Vec<Project>,
}

impl Workspace {
    pub fn new() -> Self {
        Self { buffers: Buffers::over(Arc::new(Disk)), open: BTreeMap::new(), projects: Vec::new() }
    }

    pub fn path(&self, uri: &str) -> PathBuf {
        let path = path_of(uri);
        self.buffers.canonical(&path).unwrap_or(path)
    }

    pub fn uri(&self, path: &Path) -> String {
        self.open.get(path).cloned().unwrap_or_else(|| uri_of(path))
    }

    pub fn edit(&mut self, uri: &str, text: &str) {
        self.buffers.insert(path_of(uri), text);
        self.open.insert(self.path(uri), uri.to_owned());
    }

    pub fn close(&mut self, uri: &str) {
        self.open.remove(&self.path(uri));
        self.buffers.remove(path_of(uri));
    }

    /// Drops each project of which a file has changed, in the editor or on the disk, or that could not find a file.
    pub fn forget_outdated(&mut self) {
        self.projects.retain(|project| {
            project.paths().any(|path| self.open.contains_key(path))
                && project.texts().all(|(path, _, text)| self.buffers.read(path).is_ok_and(|now| now == text))
                && !has_error(project, Code::Unreadable)
        });
    }

    /// Analyses each open document that is in no project.
    pub fn update(&mut self) {
        for path in self.open.keys() {
            if self.projects.iter().any(|project| project.has(path)) {
                continue;
            }
            let alone = Project::new(&self.buffers, path);
            // A file that is meant to be included may use names that only the including script declares.
            let including = has_error(&alone, Code::Undefined).then(|| self.including(path).next()).flatten();
            let project = including.unwrap_or(alone);
            self.projects.retain(|other| !other.paths().next().is_some_and(|root| project.has(root)));
            self.projects.push(project);
        }
    }

    pub fn project(&mut self, path: &Path) -> Option<&mut Project> {
        self.projects.iter_mut().find(|project| project.has(path))
    }

    /// The scripts in a file's folder, and in the one above, that include it.
    pub fn including(&self, path: &Path) -> impl Iterator<Item = Project> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folders = path.ancestors().skip(1).take(2);
        let near = folders
            .flat_map(|folder| self.buffers.names_in(folder).into_iter().map(|name| folder.join(name)));
        near.filter(move |other| other != path && Input::is_script(other))
            .filter(move |other| self.buffers.read(other).is_ok_and(|text| text.contains(&*name)))
            .map(|other| Project::new(&self.buffers, &other))
            .filter(move |project| project.has(path))
    }
}

fn has_error(project: &Project, code: Code) -> bool {
    project.analysis.errors().iter().any(|error| error.code == code)
}
