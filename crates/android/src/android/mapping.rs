//! R8 and ProGuard mapping files, read backwards: from the short names in a build to those in the source.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use proguard::{ProguardMapping, ProguardRecord};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Error, dex, names::descriptor};

/// The names that R8 replaced in one build.
#[derive(Clone)]
pub struct Mapping {
    path: PathBuf,
    /// The id that R8 wrote both here and into the build.
    id: Option<String>,
    /// By descriptor in the build.
    classes: FxHashMap<String, Class>,
    /// Whether it has every renamed member of its classes.
    is_complete: bool,
}

#[derive(Clone, Default)]
struct Class {
    original: Arc<str>,
    /// By name in the build.
    members: FxHashMap<String, Vec<Member>>,
    /// The other classes whose code R8 inlined or merged into this one.
    inlined_from: FxHashSet<String>,
}

#[derive(Clone)]
struct Member {
    /// Its name in the source.
    name: Arc<str>,
    /// Its type or prototype in the source.
    signature: String,
    /// Its type or prototype in the build, with the build's names, if R8 altered more than those names.
    residual: Option<String>,
}

/// The signature in the comment that R8 writes under a member whose type or parameters it altered.
fn residual_signature(line: &str) -> Option<String> {
    let comment = line.trim_start().strip_prefix('#').filter(|text| text.contains("r8.residualsignature"))?;
    Some(serde_json::from_str::<serde_json::Value>(comment).ok()?["signature"].as_str()?.into())
}

fn type_descriptor(java: &str) -> String {
    if let Some(element) = java.strip_suffix("[]") {
        return format!("[{}", type_descriptor(element));
    }
    let primitive = match java {
        "void" => "V",
        "boolean" => "Z",
        "byte" => "B",
        "char" => "C",
        "short" => "S",
        "int" => "I",
        "long" => "J",
        "float" => "F",
        "double" => "D",
        _ => return descriptor(java),
    };
    primitive.into()
}

impl Mapping {
    /// Reads a `mapping.txt`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text =
            crate::files::read_text(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
        Self::of_text(path, &text)
    }

    /// The mapping with this text, which messages call `path`.
    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Self, Error> {
        let classes = Self::parse(text).map_err(|reason| Error::Mapping { path: path.into(), reason })?;
        let mut heading = text.lines().take_while(|line| !line.contains("->"));
        let id = heading.find_map(|line| Some(line.split_once("pg_map_id:")?.1.trim().to_owned()));
        Ok(Self { path: path.into(), id, classes, is_complete: true })
    }

    /// A mapping that gives names to a few of a build's classes and members, and leaves the others as they are.
    pub(crate) fn partial(names: FxHashMap<&str, String>, members: Vec<(&dex::Member, String)>) -> Self {
        let named = |name: &str| Class { original: name.into(), ..Class::default() };
        let mut classes: FxHashMap<_, _> =
            names.iter().map(|(&class, name)| (class.to_owned(), named(name))).collect();
        for (member, name) in members {
            let class = classes.entry(member.class.to_string()).or_insert_with(|| named(&member.class));
            let residual = Some(member.signature.to_string());
            let renamed = Member { name: name.into(), signature: String::new(), residual };
            class.members.entry(member.name.to_string()).or_default().push(renamed);
        }
        Self { path: PathBuf::new(), id: None, classes, is_complete: false }
    }

    /// The source's names of the classes that it has another name for.
    pub(crate) fn renamed_classes(&self) -> impl Iterator<Item = &Arc<str>> {
        self.classes
            .iter()
            .filter(|(stored, class)| **stored != *class.original)
            .map(|(_, class)| &class.original)
    }

    /// Fails if R8 marked a build with ids, of which none is this mapping's.
    pub(crate) fn check(&self, build: &Path, ids: &[String]) -> Result<(), Error> {
        match (&self.id, ids.first()) {
            (Some(id), Some(wanted)) if !ids.contains(id) => Err(Error::OtherMapping {
                path: self.path.clone(),
                id: id.clone(),
                build: build.into(),
                wanted: wanted.clone(),
            }),
            _ => Ok(()),
        }
    }

    /// The classes that hold code from one that `is_wanted`, all by their names in the source.
    pub(crate) fn hosts(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Arc<str>> {
        let holds =
            move |class: &&Class| class.inlined_from.iter().any(|origin| is_wanted(&descriptor(origin)));
        self.classes.values().filter(holds).map(|class| class.original.clone())
    }

    fn parse(text: &str) -> Result<FxHashMap<String, Class>, String> {
        let mut classes: Vec<(String, Class)> = Vec::new();
        let (mut previous_name, mut previous_range) = ("", None);
        for (index, line) in text.lines().enumerate() {
            if let Some(residual) = residual_signature(line)
                && let Some(members) =
                    classes.last_mut().and_then(|(_, class)| class.members.get_mut(previous_name))
                && let Some(member) = members.last_mut()
            {
                member.residual = Some(residual);
            }
            if line.trim().is_empty() || line.trim_start().starts_with('#') {
                continue;
            }
            let unreadable = || format!("line {} is neither a class nor a member of one", index + 1);
            let record = ProguardMapping::new(line.trim_end().as_bytes()).iter().next().and_then(Result::ok);
            let (obfuscated, original, signature, range) = match record.ok_or_else(unreadable)? {
                ProguardRecord::Class { original, obfuscated } => {
                    let class = Class { original: descriptor(original).into(), ..Class::default() };
                    classes.push((descriptor(obfuscated), class));
                    previous_range = None;
                    continue;
                }
                ProguardRecord::Field { ty, original, obfuscated } => {
                    (obfuscated, original, type_descriptor(ty), None)
                }
                ProguardRecord::Method {
                    ty,
                    original,
                    obfuscated,
                    arguments,
                    original_class,
                    line_mapping,
                } => {
                    if let (Some(origin), Some((_, class))) = (original_class, classes.last_mut())
                        && !class.inlined_from.contains(origin)
                    {
                        class.inlined_from.insert(origin.into());
                    }
                    let arguments: String = arguments.split_terminator(',').map(type_descriptor).collect();
                    let range = line_mapping.and_then(|lines| lines.startline.zip(lines.endline));
                    (obfuscated, original, format!("({arguments}){}", type_descriptor(ty)), range)
                }
                _ => continue,
            };
            let (_, class) = classes.last_mut().ok_or_else(unreadable)?;
            let members = class.members.entry(obfuscated.into()).or_default();
            // Lines with one range are a stack of inlined calls, and the last is the method itself.
            let range = range.map(|range| (obfuscated, range));
            if range.is_some() && range == previous_range {
                members.pop();
            }
            (previous_name, previous_range) = (obfuscated, range);
            let name = original.rsplit('.').next().unwrap_or(original).into();
            members.push(Member { name, signature, residual: None });
        }
        if classes.is_empty() {
            return Err("it names no class".into());
        }
        Ok(classes.into_iter().collect())
    }

    /// A type or prototype, with the source's name for each class in it.
    pub(crate) fn signature(&self, mut rest: &str) -> String {
        let mut original = String::with_capacity(rest.len());
        while let Some(start) = rest.find('L')
            && let Some(length) = rest[start..].find(';')
        {
            let class = &rest[start..=start + length];
            original.push_str(&rest[..start]);
            original.push_str(self.classes.get(class).map_or(class, |class| &class.original));
            rest = &rest[start + length + 1..];
        }
        original + rest
    }

    /// The source's name for a member that `class` declares. `signature` already has the source's names.
    pub(crate) fn member(&self, class: &str, name: &str, signature: &str) -> Option<&Arc<str>> {
        let members = self.classes.get(class)?.members.get(name)?;
        let is_residual =
            |member: &&Member| member.residual.as_ref().is_some_and(|it| self.signature(it) == signature);
        let found =
            members.iter().find(is_residual).or_else(|| members.iter().find(|it| it.signature == signature));
        Some(&found?.name)
    }

    /// The source's name for a member whose signature R8 changed, if only one had this short name.
    pub(crate) fn only_member(&self, class: &str, name: &str, is_method: bool) -> Option<&Arc<str>> {
        let members = self.classes.get(class)?.members.get(name).filter(|_| self.is_complete)?;
        let mut alike = members.iter().filter(|member| member.signature.starts_with('(') == is_method);
        let first = &alike.next()?.name;
        alike.all(|member| member.name == *first).then_some(first)
    }
}
