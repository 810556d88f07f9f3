//! The probes, as smali.
//!
//! A probed method begins with a static call that takes no argument, so it needs no register and may come
//! before a constructor's call of `super`. The callee logs the method's descriptor, at most ten times a
//! second: a method that runs for every frame would otherwise push the others' lines out of the log.

use std::{fmt::Write, fs, path::Path};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use crate::device::{
    Error,
    log::{Mark, TAG},
};

/// The methods that the probes' class names besides one for each probe.
pub const OVERHEAD: usize = 3;

const QUIET_MILLISECONDS: u32 = 100;

/// A method to probe.
pub struct Probe {
    /// Its descriptor in reports.
    pub listed: String,
    /// Its descriptor in the DEX file.
    stored: String,
}

impl From<(String, String)> for Probe {
    fn from((listed, stored): (String, String)) -> Self {
        Self { listed, stored }
    }
}

impl Probe {
    pub fn class(&self) -> &str {
        self.stored.split_once("->").map_or("", |(class, _)| class)
    }
}

/// Probes the classes under `source`, and moves them to `target` with the probes' own class, which is the
/// `number`th. That class joins a probed package, so it counts as the app's code.
pub fn insert(probes: &[Probe], number: usize, source: &Path, target: &Path) -> Result<(), Error> {
    let packages =
        probes.iter().map(|probe| probe.class().rfind('/').map_or("L", |end| &probe.class()[..=end]));
    let owner =
        format!("{}AetingProbes{number};", packages.min_by_key(|package| package.len()).unwrap_or("L"));
    let classes: FxHashSet<_> = probes.iter().map(Probe::class).collect();
    let mut calls: FxHashMap<_, _> = probes.iter().map(|probe| probe.stored.as_str()).zip(0..).collect();

    let mut texts = vec![probe_class(&owner, probes)];
    for entry in WalkDir::new(source)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let path = entry.path();
        let text = fs::read_to_string(path).map_err(Error::at(path))?;
        let class = text.lines().next().map_or("", last_word);
        if classes.contains(class) {
            texts.push(with_calls(&text, class, &owner, &mut calls));
            fs::remove_file(path).map_err(Error::at(path))?;
        }
    }
    if let Some(missed) = calls.keys().min() {
        return Err(Error::Program {
            program: "baksmali".into(),
            problem: format!("did not give the code of {missed}"),
        });
    }
    fs::create_dir_all(target).map_err(Error::at(target))?;
    let write = |(index, text)| fs::write(target.join(format!("probed-{index}.smali")), text);
    texts.into_iter().enumerate().try_for_each(write).map_err(Error::at(target))
}

fn last_word(line: &str) -> &str {
    line.rsplit(' ').next().unwrap_or_default()
}

/// A class's text with a call at the start of each method in `calls`, which is struck off.
fn with_calls(text: &str, class: &str, owner: &str, calls: &mut FxHashMap<&str, usize>) -> String {
    let (mut probed, mut method) = (String::new(), String::new());
    for line in text.lines() {
        let _ = writeln!(probed, "{line}");
        if line.starts_with(".method ") {
            method = format!("{class}->{}", last_word(line));
        } else if line.trim_start().starts_with(".registers ")
            && let Some(index) = calls.remove(method.as_str())
        {
            let _ = writeln!(probed, "    invoke-static {{}}, {owner}->hit{index}()V");
        }
    }
    probed
}

fn probe_class(owner: &str, probes: &[Probe]) -> String {
    let each = probes.iter().enumerate().map(|(index, probe)| {
        format!(
            r#"
.field private static last{index}:J
.method public static hit{index}()V
    .registers 3
    sget-wide v0, {owner}->last{index}:J
    const-string v2, "{message}"
    invoke-static {{v0, v1, v2}}, {owner}->log(JLjava/lang/String;)J
    move-result-wide v0
    sput-wide v0, {owner}->last{index}:J
    return-void
.end method
"#,
            message = literal(&Mark::Hit(&probe.listed).to_string())
        )
    });
    format!(
        r#".class public final {owner}
.super Ljava/lang/Object;
.method private static log(JLjava/lang/String;)J
    .registers 9
    invoke-static {{}}, Landroid/os/SystemClock;->elapsedRealtime()J
    move-result-wide v0
    sub-long v2, v0, p0
    const-wide/16 v4, {QUIET_MILLISECONDS}
    cmp-long v2, v2, v4
    if-gez v2, :due
    return-wide p0
    :due
    const-string v2, "{TAG}"
    invoke-static {{v2, p2}}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    return-wide v0
.end method
{}"#,
        each.format("")
    )
}

/// The inside of a string literal.
fn literal(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}
