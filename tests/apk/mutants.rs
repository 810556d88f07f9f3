//! One-line edits to smali, each of which must show as a change to its method and to no other.

use std::{collections::BTreeSet, fs, path::Path};

use aeting::android::{Apk, Changes, Scope};
use regex::Regex;

use assembler::{assemble_dex, entries, notes, run, zip};

/// Edits a line, if it is of the right kind.
type Mutation = fn(&str) -> Option<String>;

const MUTATIONS: [Mutation; 7] =
    [flip_branch, swap_arguments, change_number, change_string, change_operator, change_literal, drop_write];

fn flip_branch(line: &str) -> Option<String> {
    let rest = line.strip_prefix("if-")?;
    let pairs = [("eq", "ne"), ("ne", "eq"), ("lt", "ge"), ("ge", "lt"), ("gt", "le"), ("le", "gt")];
    pairs.iter().find_map(|(old, new)| Some(format!("if-{new}{}", rest.strip_prefix(old)?)))
}

/// Swaps the last two arguments of a call, if they are of one type and take one register each.
fn swap_arguments(line: &str) -> Option<String> {
    static CALL: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(
            r"^(invoke-\w+ \{(?:\w+, )*)(\w+), (\w+)(\}.*[(;IFZ](?:II|FF|ZZ|(Ljava/lang/String;){2})\).*)",
        )
        .unwrap()
    });
    let parts = CALL.captures(line).filter(|parts| parts[2] != parts[3])?;
    Some(format!("{}{}, {}{}", &parts[1], &parts[3], &parts[2], &parts[4]))
}

fn change_number(line: &str) -> Option<String> {
    let (instruction, number) = line
        .split_once(", 0x")
        .filter(|(start, _)| start.starts_with("const/4") || start.starts_with("const/16"))?;
    Some(format!("{instruction}, {:#x}", u32::from_str_radix(number, 16).ok()? ^ 1))
}

fn change_string(line: &str) -> Option<String> {
    line.starts_with("const-string").then(|| line.replacen('"', "\"~", 1))
}

fn change_operator(line: &str) -> Option<String> {
    let pairs = [
        ("add-", "mul-"),
        ("mul-", "div-"),
        ("div-", "rem-"),
        ("and-", "or-"),
        ("shl-", "shr-"),
        ("cmpl-", "cmpg-"),
    ];
    pairs.iter().find_map(|(old, new)| Some(format!("{new}{}", line.strip_prefix(old)?)))
}

/// Edits a long, a float, a double, or a number inside an instruction.
fn change_literal(line: &str) -> Option<String> {
    let (start, rest) = line.split_once(", 0x").filter(|(start, _)| {
        start.contains("/lit") || start.starts_with("const-wide") || start.starts_with("const/high16")
    })?;
    Some(format!("{start}, 0x{}{}", if rest.starts_with('1') { 2 } else { 1 }, &rest[1..]))
}

fn drop_write(line: &str) -> Option<String> {
    ["iput", "sput", "aput"].iter().any(|write| line.starts_with(write)).then(|| "nop".into())
}

/// An app whose own classes have been taken apart.
pub struct Disassembled {
    apk: Apk,
    entries: Vec<(String, Vec<u8>)>,
    classes: Vec<String>,
}

impl Disassembled {
    pub fn new(path: &Path) -> Self {
        let graph = crate::aeting(&[&"graph", &path, &"--kind=calls", &"--format=json"]).json();
        let ids =
            crate::items(&graph["nodes"]).iter().filter_map(|node| node["id"].as_str()?.split_once("->"));
        let own =
            ids.map(|(class, _)| class).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(",");
        let (folder, entries) = (tempfile::tempdir().unwrap(), entries(path));
        for (name, _) in entries.iter().filter(|(name, _)| name.ends_with(".dex") && !name.contains('/')) {
            let dex = path.join(name);
            run(
                folder.path(),
                ["baksmali", "d", "--di", "false", "--classes", &own, "-o", ".", dex.to_str().unwrap()],
            );
        }
        let files = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter();
        let classes = files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
        Self { apk: Apk::open(path).unwrap(), entries, classes }
    }

    /// How the app differs once these classes, in a DEX file that goes first, replace its own.
    fn changes(&self, classes: Vec<String>) -> Changes {
        let mut entries = self.entries.clone();
        let dexes = entries.iter_mut().filter(|(name, _)| name.starts_with("classes"));
        dexes.zip(2..).for_each(|((name, _), number)| *name = format!("classes{number}.dex"));
        entries.push(("classes.dex".into(), assemble_dex(classes, 28)));
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, zip(&entries)).unwrap();
        let new = Apk::open(&file).unwrap();
        Changes::between(&self.apk, &new, &Scope::new(&[&self.apk, &new], &[]).unwrap()).unwrap()
    }

    pub fn assert_rebuild_is_the_same(&self) {
        let mut changes = self.changes(self.classes.clone());
        // These are listed whether or not they have changed.
        changes.destructive_calls.clear();
        assert_eq!(changes, Changes::default());
    }

    /// Mutates one line each in some of the methods, picked by `seed`, and gives how many. Every lambda is
    /// mutated in half of the rounds.
    pub fn assert_mutants_show(&self, seed: u64, one_in: u32) -> usize {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut expected = Vec::new();
        let mut mutate = |class: &str, method: &str| {
            let mut lines: Vec<String> = method.lines().map(|line| line.trim().into()).collect();
            let descriptor = format!("{class}->{}", lines[0].rsplit(' ').next().unwrap());
            let mut mutations = MUTATIONS;
            random.shuffle(&mut mutations);
            let edits = |mutation: Mutation| -> Vec<_> {
                lines.iter().enumerate().filter_map(|(at, line)| Some((at, mutation(line)?))).collect()
            };
            let is_picked = random.u32(..if descriptor.contains("lambda$") { 2 } else { one_in }) == 0;
            if let Some((at, line)) = mutations
                .into_iter()
                .find_map(|mutation| random.choice(edits(mutation)))
                .filter(|_| is_picked)
            {
                expected.push((descriptor, std::mem::replace(&mut lines[at], line.clone()), line));
            }
            format!("\n.method {}", lines.join("\n"))
        };
        let classes = self.classes.iter().map(|text| {
            let class = text.lines().next().unwrap().rsplit(' ').next().unwrap();
            let mut parts = text.split("\n.method ");
            parts.next().unwrap().to_owned() + &parts.map(|method| mutate(class, method)).collect::<String>()
        });
        let changes = self.changes(classes.collect());
        let missed: Vec<_> =
            expected.iter().filter(|(method, ..)| !changes.changed.contains(method)).collect();
        assert!(missed.is_empty(), "not changed: {missed:#?}");
        let mut changed: Vec<_> = expected.into_iter().map(|(method, ..)| method).collect();
        changed.sort();
        assert_eq!((changes.changed, changes.added, changes.removed), (changed.clone(), vec![], vec![]));
        changed.len()
    }
}

#[test]
fn a_rebuild_has_no_changes_and_each_mutant_has_its_own() {
    let Some(apk) = notes(1) else { return };
    let app = Disassembled::new(&apk);
    app.assert_rebuild_is_the_same();
    assert!(app.assert_mutants_show(1, 1) + app.assert_mutants_show(2, 2) >= 15);
}
