//! The command as FDR's `refines`: its flags, its formats, its streams and its exit status.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::{io, slice};

use crate::check::{self, Options, Outcome, Verdict};
use crate::report::fdr::plain::Plain;
use crate::report::fdr::{Dialect, Document, Encoding, LICENCE, NOTICE};
use crate::report::{Style, text};
use crate::suite::{Case, Printed, Record, Status, Step, Suite};
use crate::text::inert;
use anyhow::bail;
use clap::builder::{BoolishValueParser, PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::arguments::folder_parser;
use super::cluster;
use super::console::Console;

/// Checks every assertion of each script. This is aeting-check, taking the flags of FDR's `refines`.
#[derive(Parser)]
#[command(name = "refines", infer_long_args = true, args_override_self = true)]
struct Flags {
    /// Scripts, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "version")]
    paths: Vec<PathBuf>,
    /// The format of the output
    #[arg(short, long, default_value = "colour", ignore_case = true)]
    format: Format,
    /// Print no banner and no log
    #[arg(short, long)]
    quiet: bool,
    /// Print verdicts only
    #[arg(short, long)]
    brief: bool,
    /// Add the behaviour of each component to a counterexample
    #[arg(short, long)]
    divide: bool,
    /// Add the trace with hidden events named
    #[arg(long)]
    reveal_taus: bool,
    /// Load and type-check, then stop
    #[arg(short, long)]
    typecheck: bool,
    /// Print the version
    #[arg(short, long)]
    version: bool,
    /// Threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
    refinement_bfs_workers: Option<u16>,
    /// Give up to N counterexamples for each assertion
    #[arg(long, value_name = "N", default_value = "1")]
    refinement_desired_counterexample_count: NonZero<usize>,
    /// Keep states in this folder once memory is short; of a list with commas, the first is used
    #[arg(long, visible_alias = "scratch", value_name = "DIR", value_delimiter = ',', action = ArgAction::Set, value_parser = folder_parser())]
    refinement_storage_file_path: Vec<PathBuf>,
    /// With none, --divide shows leaves without `sbisim` around them
    #[arg(long, value_name = "HOW", default_value = "sbisim", value_parser = ["none", "sbisim", "wbisim"])]
    compiler_leaf_compression: String,
    /// Always on: a value outside its channel's type is an error
    #[arg(long, value_name = "on", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    cspm_runtime_range_checks: Option<bool>,
    #[arg(long, hide = true)]
    archive: Option<PathBuf>,
    #[arg(long, hide = true)]
    remote: Option<String>,
    #[arg(long, hide = true)]
    remote_path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Format {
    #[value(alias = "color")]
    Colour,
    Plain,
    Json,
    FramedJson,
    Xml,
    Yaml,
}

/// The values that a flag takes.
#[derive(Clone, Copy)]
enum Takes {
    Switch,
    OneOf(&'static [&'static str]),
    Text,
}

const DISK: Option<&str> = Some("the disk store has no settings but its folder");

/// The flags that only tune FDR's internals, each with what the log says of it.
const INERT: &[(&str, Takes, Option<&str>)] = &[
    ("refinement-storage-file-cache-size", Takes::Text, DISK),
    ("refinement-storage-file-checksum", Takes::Switch, DISK),
    ("refinement-storage-file-compressor", Takes::Text, DISK),
    (
        "refinement-cluster-homogeneous",
        Takes::Switch,
        Some("the ranks of a cluster always take equal shares"),
    ),
    ("refinement-track-history", Takes::Switch, None),
    ("refinement-explorer-storage-type", Takes::OneOf(&["Default", "BTree", "LSMTree"]), None),
    ("refinement-storage-compressor", Takes::Text, None),
    ("compiler-check-for-immediate-recursions", Takes::Switch, None),
    ("compiler-recursive-high-level", Takes::Switch, None),
    ("compiler-reuse-machines", Takes::Switch, None),
    ("cspm-evaluator-heap-size", Takes::Text, None),
    ("cspm-evaluator-record-stack-traces", Takes::Switch, None),
    ("cspm-profiling-active", Takes::Switch, None),
    ("cspm-profiling-flatten-recursion", Takes::Switch, None),
    ("gui-close-windows-on-load", Takes::Switch, None),
    ("gui-console-history-length", Takes::Text, None),
];

pub fn run(line: Vec<OsString>) -> anyhow::Result<Status> {
    let inert = INERT.iter().map(|&(name, takes, _)| {
        let values: ValueParser = match takes {
            Takes::Switch => BoolishValueParser::new().into(),
            Takes::OneOf(words) => PossibleValuesParser::new(words).into(),
            Takes::Text => ValueParser::os_string(),
        };
        let flag = Arg::new(name).long(name).value_name("VALUE").value_parser(values).ignore_case(true);
        flag.hide_possible_values(true).help_heading("Accepted, with no effect")
    });
    let matches = crate::commands::parse(Flags::command().args(inert), line);
    let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    check(&flags, &matches)
}

fn check(flags: &Flags, matches: &ArgMatches) -> anyhow::Result<Status> {
    flags.refuse_unsupported()?;
    let console = Console::new(None, ColorChoice::Never);
    let banner = format!("Welcome to {NOTICE}\nLicense: {LICENCE}\n");
    if flags.version {
        console.print(&format!("{NOTICE}\n"))?;
        return Ok(Status::Passed);
    }
    let mut settings = Options::default()
        .with_threads(flags.refinement_bfs_workers.map_or(0, usize::from))
        .with_counterexamples(flags.refinement_desired_counterexample_count.get())
        .with_limits(console.limits().with_scratch(flags.refinement_storage_file_path.first().cloned()));
    settings.limits.spectator.take_if(|_| flags.quiet);
    let mut suite = Suite::new(&flags.paths)?.with_settings(settings);
    suite.load_only = flags.typecheck;
    suite.sequential = true;
    cluster::share(&mut suite);

    let mut printer = Printer::new(flags, &console);
    if !flags.quiet {
        let given = INERT.iter().filter(|(name, ..)| matches.contains_id(name));
        let notes = given.filter_map(|&(name, _, why)| Some(format!("--{name} has no effect: {}\n", why?)));
        printer.log(&(banner + &notes.collect::<String>()))?;
    }
    let (run, written) = console.relay(&suite, |record, step| printer.step(record, step));
    written?;
    // A failed assertion is a result like any other, and a machine format holds its errors too.
    let tally = run.tally();
    Ok(match printer.encoding {
        _ if run.cut_short => Status::Undecided,
        None if tally.errors > 0 => Status::Error,
        None if tally.undecided > 0 => Status::Undecided,
        _ => Status::Passed,
    })
}

impl Flags {
    fn refuse_unsupported(&self) -> anyhow::Result<()> {
        if self.archive.is_some() {
            bail!("--archive is not supported: copy the script with the files that it includes");
        }
        if self.remote.is_some() || self.remote_path.is_some() {
            bail!("--remote is not supported: run this command on the other machine");
        }
        if self.cspm_runtime_range_checks == Some(false) {
            bail!("--cspm-runtime-range-checks cannot be turned off: widen the type of the channel instead");
        }
        Ok(())
    }
}

struct Printer<'a> {
    console: &'a Console,
    /// None for the text formats.
    encoding: Option<Encoding>,
    is_framed: bool,
    is_quiet: bool,
    plain: Plain,
    document: Document,
}

impl<'a> Printer<'a> {
    fn new(flags: &Flags, console: &'a Console) -> Self {
        let &Flags { brief, divide, reveal_taus, quiet, format, .. } = flags;
        let dialect = Dialect {
            brief,
            divide,
            reveal_taus,
            extended: false,
            wrap_leaves: flags.compiler_leaf_compression != "none",
        };
        let encoding = match format {
            Format::Colour | Format::Plain => None,
            Format::Json | Format::FramedJson => Some(Encoding::Json),
            Format::Xml => Some(Encoding::Xml),
            Format::Yaml => Some(Encoding::Yaml),
        };
        let plain = Plain { dialect, colour: format == Format::Colour, quiet };
        let (is_framed, document) = (format == Format::FramedJson, Document::new(dialect));
        Self { console, encoding, is_framed, is_quiet: quiet, plain, document }
    }

    /// The log shares standard output with text, and keeps out of the way of a machine format.
    fn log(&self, text: &str) -> io::Result<()> {
        if self.encoding.is_none() {
            return self.console.print(text);
        }
        self.console.warn(text);
        Ok(())
    }

    fn step(&mut self, record: &Record, step: Step<'_>) -> io::Result<()> {
        let Some(encoding) = self.encoding else { return self.text(record, step) };
        let (cases, prints): (&[Case], &[Printed]) = match (step, self.is_framed) {
            (Step::Checked(case), true) => (slice::from_ref(case), &[]),
            (Step::Printed(print), true) => (&[], slice::from_ref(print)),
            (Step::Finished, true) if record.cases.is_empty() && record.prints.is_empty() => (&[], &[]),
            (Step::Finished, false) => (&record.cases, &record.prints),
            (Step::Loaded, _) => {
                self.document = Document::new(self.plain.dialect);
                return if self.is_quiet {
                    Ok(())
                } else {
                    self.log(&format!("Checking {}\n", inert(&record.name())))
                };
            }
            _ => return Ok(()),
        };
        self.console.print(&self.document.write(record, cases, prints, encoding))
    }

    fn text(&self, record: &Record, step: Step<'_>) -> io::Result<()> {
        match step {
            Step::Checked(case) => self.console.print(&self.plain.case(case))?,
            Step::Printed(print) => self.console.print(&self.plain.print(print))?,
            Step::Loaded | Step::Finished => {}
        }
        match step {
            Step::Checked(Case { outcome: Outcome { verdict: Verdict::Undecided(why), .. }, .. })
            | Step::Printed(Printed { value: Err(check::Error::Stopped(why)), .. }) => {
                self.console.warn(&format!("undecided: {}\n", inert(&why.to_string())));
            }
            _ => self.console.warn(&text::errors(record, step, Style::default())),
        }
        Ok(())
    }
}
