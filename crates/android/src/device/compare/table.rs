//! The table of runs as CSV: written by `aeting run`, and read back however a spreadsheet saved it.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::key;
use crate::device::Error;

const COLUMNS: [&str; 5] = ["app", "changed_methods", "strategy", "run", "covered"];

/// What makes a spreadsheet read a cell as a formula, when it comes first.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// One run of one strategy on one app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The app's name.
    pub app: String,
    /// The size of the change, if the table gives it.
    pub changed_methods: Option<u32>,
    /// The strategy's name.
    pub strategy: String,
    /// What tells this run from the strategy's others. It may be empty.
    pub run: String,
    /// How many of the changed methods ran.
    pub covered: u32,
}

/// The table as CSV in which no cell is a formula.
pub fn to_csv(rows: &[Row]) -> Vec<u8> {
    let literal = |text: &str| if text.starts_with(FORMULA) { format!("'{text}") } else { text.to_owned() };
    let cells = |row: &Row| {
        let changed = row.changed_methods.map(|count| count.to_string()).unwrap_or_default();
        [literal(&row.app), changed, literal(&row.strategy), literal(&row.run), row.covered.to_string()]
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in [COLUMNS.map(String::from)].into_iter().chain(rows.iter().map(cells)) {
        writer.write_record(record).expect("memory takes any record");
    }
    writer.into_inner().expect("memory needs no flush")
}

/// Reads a table. Its header may have a title above it, and its columns may come in any order.
pub fn read(path: &Path) -> Result<Vec<Row>, Error> {
    let text =
        crate::files::read_text(path).map_err(Error::at(path))?.replace("\r\n", "\n").replace('\r', "\n");
    let at = |line, problem| Error::Line { path: path.to_owned(), line, problem };
    let found = b",;\t|".iter().find_map(|&separator| {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let mut records = reader.into_records().flatten();
        let header = records.by_ref().take(100).find_map(|record| Header::of(&record))?;
        Some((header, records))
    });
    let (header, records) = found.ok_or_else(|| {
        at(
            1,
            format!("no header names the columns app, strategy and covered: expected {}", COLUMNS.join(",")),
        )
    })?;

    let (mut rows, mut seen) = (Vec::new(), FxHashMap::default());
    for record in records.filter(|record| record.iter().any(|cell| !cell.is_empty())) {
        if Header::of(&record).as_ref() == Some(&header) {
            // Tables were joined end to end, and each numbers its own runs.
            seen.clear();
            continue;
        }
        let line = record.position().map_or(0, |position| {
            let blank = text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
            position.line() + blank.count() as u64
        });
        let row = header.row(&record).map_err(|problem| at(line, problem))?;
        let run = (key(&row.app), key(&row.strategy), row.run.clone());
        if let Some(first) = seen.insert(run, line).filter(|_| !row.run.is_empty()) {
            let Row { app, strategy, run, .. } = row;
            return Err(at(line, format!("run {run} of {strategy} on {app} is also on line {first}")));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// Where each of [`COLUMNS`] is, and how many cells a row may have.
#[derive(PartialEq)]
struct Header {
    places: [Option<usize>; 5],
    width: usize,
}

impl Header {
    fn of(record: &csv::StringRecord) -> Option<Self> {
        let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        let place = |column| record.iter().position(|cell| letters(cell) == letters(column));
        place("covered").and_then(|_| place("app")).and_then(|_| place("strategy"))?;
        Some(Self { places: COLUMNS.map(place), width: record.len() })
    }

    fn row(&self, record: &csv::StringRecord) -> Result<Row, String> {
        if record.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(format!("the row has {} cells, and the header {}", record.len(), self.width));
        }
        let [app, changed, strategy, run, covered] =
            self.places.map(|place| place.and_then(|place| record.get(place)).unwrap_or_default());
        let changed_methods = (!changed.is_empty()).then(|| count("changed_methods", changed)).transpose()?;
        let (app, strategy) = (name("app", app)?, name("strategy", strategy)?);
        let covered = count("covered", covered)?;
        match changed_methods {
            Some(changed) if covered > changed => {
                Err(format!("{covered} methods are covered, but only {changed} changed"))
            }
            _ => Ok(Row { app, changed_methods, strategy, run: run.to_owned(), covered }),
        }
    }
}

fn name(column: &str, cell: &str) -> Result<String, String> {
    if cell.is_empty() {
        return Err(format!("the {column} is missing"));
    }
    Ok(cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(cell).to_owned())
}

/// Reads `104`, `104.0`, `104,00` or `1.04E+02`. `1.000` could be one or a thousand, and `1.0E+02` may have been
/// rounded, so those are refused.
fn count(column: &str, cell: &str) -> Result<u32, String> {
    let whole = match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole.to_owned(),
        Some((first, rest)) if let Some((places, power)) = rest.split_once("E+") => {
            let split = power.parse().ok().and_then(|power| places.split_at_checked(power));
            split
                .filter(|(_, past)| past.bytes().all(|digit| digit == b'0'))
                .map_or(String::new(), |(kept, _)| format!("{first}{kept}"))
        }
        _ => cell.to_owned(),
    };
    whole.parse().map_err(|_| format!("{column} is `{cell}`: expected a count of methods, in digits alone"))
}
