//! The probes, as smali.
//!
//! A probed method begins with a static call that takes no argument, so it needs no register and may come
//! before a constructor's call of `super`. The callee logs the method's descriptor, at most ten times a
//! second: a method that runs for every frame would otherwise push the others' lines out of the log.
//!
//! A destructive call is disarmed by a static call in its place, which logs a line and returns `false`.

use std::{fmt::Write, fs, path::Path};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use crate::{
    android::destructive_call,
    device::{
        Error,
        log::{Mark, TAG},
    },
};

/// How many methods the probes' class refers to, besides one for each probe. The disarming method is not counted, since
/// the destructive methods that it replaces are no longer referred to.
pub const OVERHEAD: usize = 3;

/// What a disarmed call logs.
pub const DISARMED: &str = "A destructive call was left out, as this build is disarmed.";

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
/// `number`th. That class joins a probed package, so it counts as the app's code. With `disarm`, the classes that make
/// destructive calls are disarmed and moved too.
pub fn insert(
    probes: &[Probe],
    number: usize,
    disarm: bool,
    source: &Path,
    target: &Path,
) -> Result<(), Error> {
    let packages =
        probes.iter().map(|probe| probe.class().rfind('/').map_or("L", |end| &probe.class()[..=end]));
    let owner = format!(
        "{}AetingProbes{number};",
        packages
            .filter(|package| !package.contains(char::is_whitespace))
            .min_by_key(|package| package.len())
            .unwrap_or("L")
    );
    let classes: FxHashSet<_> = probes.iter().map(Probe::class).collect();
    let mut calls: FxHashMap<_, _> = probes.iter().map(|probe| probe.stored.as_str()).zip(0..).collect();

    let mut texts = Vec::new();
    let mut has_disarmed = false;
    for entry in WalkDir::new(source)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let path = entry.path();
        let text = fs::read_to_string(path).map_err(Error::at(path))?;
        let class = &*text.lines().next().map(last_word).unwrap_or_default();
        let disarmed = disarm.then(|| disarmed(&text, &owner)).flatten();
        has_disarmed |= disarmed.is_some();
        if classes.contains(class) || disarmed.is_some() {
            texts.push(with_calls(disarmed.as_ref().unwrap_or(&text), class, &owner, &mut calls));
            fs::remove_file(path).map_err(Error::at(path))?;
        }
    }
    if let Some(missed) = calls.keys().min() {
        return Err(Error::Program {
            program: "baksmali".into(),
            problem: format!("did not give the code of {missed}"),
        });
    }
    texts.push(probe_class(&owner, probes) + &if has_disarmed { disarming_method() } else { String::new() });
    fs::create_dir_all(target).map_err(Error::at(target))?;
    let write = |(index, text)| super::write_temporary(&target.join(format!("probed-{index}.smali")), text);
    texts.into_iter().enumerate().try_for_each(write).map_err(Error::at(target))
}

/// The descriptor that ends a line. baksmali puts a name that has spaces between backticks.
fn last_word(line: &str) -> String {
    let mut is_quoted = false;
    let is_in_word = |&letter: &char| {
        is_quoted ^= letter == '`';
        is_quoted || letter != ' '
    };
    let length: usize = line.chars().rev().take_while(is_in_word).map(char::len_utf8).sum();
    line[line.len() - length..].replace('`', "")
}

/// A class's text with a probe at the start of each method in `calls`. Each method that is found is removed from
/// `calls`.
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

/// A class's text with its destructive calls replaced, if it has any.
fn disarmed(text: &str, owner: &str) -> Option<String> {
    let is_destructive = |line: &str| {
        let callee = line.trim_start().strip_prefix("invoke-").map(last_word).unwrap_or_default();
        let callee = callee.split_once("->");
        callee.and_then(|(class, method)| destructive_call(class, method.split_once('(')?.0)).is_some()
    };
    text.lines().any(is_destructive).then(|| {
        let harmless = format!("    invoke-static {{}}, {owner}->disarmed()Z");
        text.lines().map(|line| if is_destructive(line) { &harmless } else { line }).join("\n")
    })
}

fn disarming_method() -> String {
    format!(
        r#"
.method public static disarmed()Z
    .registers 2
    const-string v0, "{TAG}"
    const-string v1, "{DISARMED}"
    invoke-static {{v0, v1}}, Landroid/util/Log;->i(Ljava/lang/String;Ljava/lang/String;)I
    const/4 v0, 0x0
    return v0
.end method
"#
    )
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
