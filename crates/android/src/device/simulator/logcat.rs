//! The log, with the `log` and `logcat` commands. It has one format, `threadtime`, which is the default.

use std::{
    collections::VecDeque,
    io::{self, Write},
    thread,
    time::{Duration, Instant},
};

use super::{
    Condition,
    phone::Phone,
    shell::{Answer, Words},
};
use crate::device::log::Mark;

/// The most lines that are kept.
const CAPACITY: usize = 100_000;

const PRIORITIES: &str = "VDIWEFS";

/// The process of the `log` command.
const SHELL: u32 = 2000;

#[derive(Default)]
pub struct Log {
    lines: VecDeque<Line>,
    /// How many lines have been dropped or cleared.
    gone: usize,
    /// The device's clock starts at midnight on the first of January, with its first line.
    boot: Option<Instant>,
}

struct Line {
    priority: char,
    tag: String,
    text: String,
}

impl Log {
    pub fn write(&mut self, pid: u32, priority: char, tag: &str, message: &str) {
        let time = self.boot.get_or_insert_with(Instant::now).elapsed();
        let (seconds, milliseconds) = (time.as_secs(), time.subsec_millis());
        let (day, hour, minute, second) =
            (seconds / 86_400 % 31 + 1, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        for line in message.lines() {
            let text = format!(
                "01-{day:02} {hour:02}:{minute:02}:{second:02}.{milliseconds:03} {pid:5} {pid:5} {priority} {tag:8}: {line}\n"
            );
            self.lines.push_back(Line { priority, tag: tag.to_owned(), text });
        }
        self.forget(self.lines.len().saturating_sub(CAPACITY));
    }

    fn forget(&mut self, count: usize) {
        self.lines.drain(..count);
        self.gone += count;
    }

    fn end(&self) -> usize {
        self.gone + self.lines.len()
    }
}

/// `log [-p PRIORITY] [-t TAG] MESSAGE`. A device that is due to drop off does so at a test's first step.
pub fn log(phone: &Phone, mut words: Words) -> Answer {
    let priority = words.value("-p").and_then(|letter| letter.to_uppercase().chars().next()).unwrap_or('I');
    let (tag, message) = (words.value("-t").unwrap_or("log"), words.0.join(" "));
    let mut state = phone.state();
    state.log.write(SHELL, priority, tag, &message);
    match (Mark::parse(&message), phone.condition) {
        (Some(Mark::Begin(_)), _) => state.tests_begun += 1,
        (Some(Mark::Step(_)), Condition::Flaky | Condition::Dying) if state.tests_begun == 2 => {
            state.unplug((phone.condition == Condition::Flaky).then_some(Duration::from_secs(1)));
        }
        _ => {}
    }
    Ok(String::new())
}

/// `logcat [-c] [-d] [-s] [-t COUNT] [-T COUNT] [TAG:PRIORITY...]`, for as long as `is_connected`.
pub fn logcat(
    phone: &Phone,
    mut words: Words,
    out: &mut dyn Write,
    is_connected: &dyn Fn() -> bool,
) -> io::Result<Answer> {
    if words.flag("-c") {
        let log = &mut phone.state().log;
        log.forget(log.lines.len());
        return Ok(Ok(String::new()));
    }
    if words.value("-v").is_some_and(|format| format != "threadtime") {
        return Ok(Err("logcat: a simulated device has only the format threadtime\n".into()));
    }
    words.value("-b");
    let (last, since) = (words.value("-t"), words.value("-T"));
    let is_dump = words.flag("-d") || last.is_some();
    let mut filters = vec![("*", if words.flag("-s") { "S" } else { "V" })];
    filters.extend(words.0.iter().map(|filter| filter.rsplit_once(':').unwrap_or((filter, "V"))));
    let passes = |line: &&Line| {
        let least =
            |tag| filters.iter().rfind(|filter| filter.0 == tag).map(|filter| PRIORITIES.find(filter.1));
        PRIORITIES.find(line.priority) >= least(&*line.tag).or(least("*")).flatten()
    };

    let count = last.or(since).and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
    let mut next = phone.state().log.end().saturating_sub(count);
    while is_connected() {
        let text: String = {
            let log = &phone.state().log;
            let unread = log.lines.range(std::mem::replace(&mut next, log.end()).saturating_sub(log.gone)..);
            unread.filter(passes).map(|line| line.text.as_str()).collect()
        };
        out.write_all(text.as_bytes())?;
        if is_dump {
            break;
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(Ok(String::new()))
}
