//! The command line of `aeting-check`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::check::{Options, Reduce};
use crate::files::{self, Role, Tracking};
use crate::limits::Limits;
use crate::report::Detail;
use crate::suite::{Baseline, Input};
use crate::text::units::{parse_count, parse_seconds, parse_size};
use anyhow::{Context, ensure};
use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, ColorChoice, Parser, ValueEnum, ValueHint};

pub const OUT: Role = "the output";
pub const REPORT: Role = "the report";
pub const LCOV: Role = "the coverage";

const EXIT_STATUS: &str = "Exit status: 0 every assertion holds; 1 one fails; 2 bad input or usage; 3 undecided at a \
                           limit.\nLinked or copied to the name `refines`, this program takes the flags of FDR's command.";

/// Checks the assertions of CSPm scripts.
#[derive(Parser)]
#[command(name = "aeting-check", version, after_help = EXIT_STATUS)]
#[command(group = ArgGroup::new("instead").args(["list", "typecheck", "completions", "graph", "repl", "eval", "lsp"]))]
#[command(group = ArgGroup::new("exploring").args(["completions", "graph", "repl", "eval", "lsp"])
    .conflicts_with_all(["index", "patterns", "report", "watch", "fail_fast", "deny_warnings"]))]
pub struct Arguments {
    /// Scripts, folders of scripts, or - for standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath, required_unless_present_any = ["exploring"])]
    pub paths: Vec<PathBuf>,

    /// Use this value for a top-level constant or datatype, or each value of a range such as 2..10
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = parse_override)]
    pub overrides: Vec<(String, String)>,

    /// Check only assertion K of a script, counting from 0
    #[arg(long, value_name = "K", help_heading = "Choosing assertions")]
    pub index: Option<usize>,
    /// Check only assertions that contain PATTERN, in which * stands for any text
    #[arg(long = "assert", value_name = "PATTERN", help_heading = "Choosing assertions")]
    pub patterns: Vec<String>,
    /// List the assertions, and check none
    #[arg(long, help_heading = "Choosing assertions")]
    pub list: bool,
    /// Load and type-check, and check no assertion
    #[arg(long, help_heading = "Choosing assertions")]
    pub typecheck: bool,

    /// The format of the output [default: text, or dot for a graph, unless --out names another]
    #[arg(short, long, help_heading = "Output")]
    format: Option<Format>,
    /// Write the output to this file
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Also write an HTML page with the verdicts, sequence diagrams, graphs and source
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub report: Option<PathBuf>,
    /// Also list the events that never happen, and the definitions and branches that are never entered
    #[arg(long, conflicts_with = "instead", help_heading = "Output")]
    pub coverage: bool,
    /// Write that coverage to this file, as LCOV
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "instead", help_heading = "Output")]
    pub lcov: Option<PathBuf>,
    /// Give up to N counterexamples for each assertion
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Output")]
    counterexamples: NonZero<usize>,
    /// Give verdicts only
    #[arg(short, long, help_heading = "Output")]
    brief: bool,
    /// Give every step, component and offer of a counterexample
    #[arg(long, conflicts_with = "brief", help_heading = "Output")]
    full: bool,
    /// Say where the time of each check went and what was tried, on standard error
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
    /// When to use colour
    #[arg(long, alias = "colour", value_name = "WHEN", default_value_t, help_heading = "Output")]
    pub color: ColorChoice,

    /// Stop at the first failure or error
    #[arg(long, help_heading = "Suites")]
    pub fail_fast: bool,
    /// Count a pass with a warning as a failure
    #[arg(long, help_heading = "Suites")]
    pub deny_warnings: bool,
    /// Check again whenever a script changes
    #[arg(long, conflicts_with = "save_baseline", help_heading = "Suites")]
    pub watch: bool,
    /// Expect the verdicts in this file, and fail only where one has changed
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "instead", help_heading = "Suites")]
    pub baseline: Option<PathBuf>,
    /// Record the verdicts in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "instead", help_heading = "Suites")]
    pub save_baseline: Option<PathBuf>,

    /// Threads to use; no result depends on it [default: one a core]
    #[arg(short = 'j', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Search and limits")]
    threads: Option<u16>,
    /// The reductions to use
    #[arg(long, value_name = "HOW", default_value = "auto", value_parser = reduce_parser(), help_heading = "Search and limits")]
    reduce: Reduce,
    /// Give up on an assertion after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Search and limits")]
    timeout: Option<Duration>,
    /// Give up on an assertion past this many states, such as 5M
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Search and limits")]
    max_states: Option<u64>,
    /// Give up on an assertion past this much memory, such as 500M [default: 85% of the machine or container]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Search and limits")]
    max_memory: Option<u64>,
    /// Keep states in this folder once memory is short, so that a search goes on past --max-memory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder_parser(), help_heading = "Search and limits")]
    scratch: Option<PathBuf>,

    /// Write the graph of a process, as dot, svg or aut
    #[arg(long, value_name = "PROCESS", help_heading = "Exploring")]
    pub graph: Option<String>,
    /// Evaluate expressions, check assertions and step through processes at a prompt
    #[arg(long, help_heading = "Exploring")]
    pub repl: bool,
    /// Evaluate an expression, or do what any other line at the prompt would
    #[arg(short, long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Exploring")]
    pub eval: Vec<String>,
    /// Run as a language server for an editor, on standard input and output
    #[arg(long, conflicts_with_all = ["paths", "overrides", "out", "format"], help_heading = "Exploring")]
    pub lsp: bool,
    /// Print the completions for a shell
    #[arg(long, value_name = "SHELL", help_heading = "Exploring")]
    pub completions: Option<clap_complete::Shell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// FDR's JSON, one line a script
    Json,
    /// JUnit XML, for CI
    Junit,
    /// The page that --report writes
    Html,
    /// The coverage that --lcov writes
    Lcov,
    /// A graph, for Graphviz
    Dot,
    /// A graph, drawn
    Svg,
    /// A graph in the Aldebaran format, for other toolsets
    Aut,
}

fn reduce_parser() -> impl TypedValueParser<Value = Reduce> {
    let values = Reduce::ALL.iter().map(|reduce| PossibleValue::new(reduce.name()).help(reduce.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Reduce>())
}

/// A folder that exists. A slip is better found now than hours into a search.
pub fn folder_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| if path.is_dir() { Ok(path) } else { Err("no such folder") })
}

impl Arguments {
    pub fn settings(&self, limits: Limits) -> Options {
        let &Self { timeout, max_states, max_memory, reduce, .. } = self;
        let limits = limits.with_scratch(self.scratch.clone());
        Options::default()
            .with_threads(self.threads.map_or(0, usize::from))
            .with_reduce(reduce)
            .with_counterexamples(self.counterexamples.get())
            .with_limits(limits.with_timeout(timeout).with_max_states(max_states).with_max_memory(max_memory))
    }

    /// The format that is asked for, or that the name of the output file implies.
    pub fn format(&self) -> anyhow::Result<Format> {
        let (allowed, complaint): (&[_], _) = match self {
            Self { graph: Some(_), .. } => {
                (&[Format::Dot, Format::Svg, Format::Aut], "a graph is dot, svg or aut")
            }
            Self { repl, eval, .. } if *repl || !eval.is_empty() => {
                (&[Format::Text], "--repl and --eval give text")
            }
            Self { list: true, .. } => (&[Format::Text, Format::Json], "a list is text or json"),
            _ => (
                &[Format::Text, Format::Json, Format::Junit, Format::Html, Format::Lcov],
                "dot, svg and aut are formats of --graph PROCESS",
            ),
        };
        let implied = self.out.as_ref().and_then(|out| match out.extension()?.to_str()? {
            "xml" => Some(Format::Junit),
            "info" => Some(Format::Lcov),
            ending => Format::from_str(ending, true).ok(),
        });
        let format = self.format.or(implied.filter(|format| allowed.contains(format))).unwrap_or(allowed[0]);
        ensure!(allowed.contains(&format), complaint);
        Ok(format)
    }

    /// The script to explore, if one is named.
    pub fn only_script(&self) -> anyhow::Result<Option<Input>> {
        match self.paths.as_slice() {
            [] => Ok(None),
            [path] if !path.is_dir() => Ok(Input::find(path)?.pop()),
            _ => anyhow::bail!("--graph, --repl and --eval take one script, not several or a folder"),
        }
    }

    pub fn detail(&self) -> Detail {
        match self {
            Self { brief: true, .. } => Detail::Brief,
            Self { full: true, .. } => Detail::Full,
            _ => Detail::Normal,
        }
    }

    /// The files to be written, each with its role.
    pub fn outputs(&self) -> impl Iterator<Item = (&Path, Role)> {
        let out = self.out.as_deref().filter(|&out| out != "-");
        let all = [
            (out, OUT),
            (self.report.as_deref(), REPORT),
            (self.lcov.as_deref(), LCOV),
            (self.save_baseline.as_deref(), Baseline::ROLE),
        ];
        all.into_iter().filter_map(|(path, role)| Some((path?, role)))
    }

    /// Starts a run. It refuses to write over a script or a baseline, even one that the run does not read, since
    /// naming it must be a slip.
    pub fn start(&self) -> anyhow::Result<Tracking> {
        for (path, role) in self.outputs().filter(|(path, _)| path.is_file() && !files::is_stream(path)) {
            let is_script = path.canonicalize().is_ok_and(|path| Input::is_script(&path));
            ensure!(
                !is_script && (role == Baseline::ROLE || Baseline::read(path).is_err()),
                "{} is a script or a baseline, and would be overwritten",
                path.display()
            );
        }
        let tracking = crate::commands::track_files();
        self.paths.iter().filter(|&path| path != "-").try_for_each(|path| files::note_read(path))?;
        self.reserve_outputs()?;
        Ok(tracking)
    }

    /// Refuses to write where nothing can be written, or over a file that the run is known to use otherwise.
    pub fn reserve_outputs(&self) -> anyhow::Result<()> {
        self.outputs().try_for_each(|(path, role)| {
            files::reserve(path, role).with_context(|| format!("cannot write {}", path.display()))
        })
    }
}

fn parse_override(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("expected NAME=VALUE, such as N=12"),
    }
}
