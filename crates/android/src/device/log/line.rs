//! Takes one line of a logcat apart, whichever format it is in.
//!
//! ```text
//! threadtime  03-17 16:13:38.811  1702  2395 I Tag     : message
//! time        03-17 16:13:38.811 I/Tag     ( 1702): message
//! brief       I/Tag     ( 1702): message
//! tag         I/Tag     : message
//! process     I( 1702) message  (Tag)
//! thread      I( 1702: 2395) message
//! long        [ 03-17 16:13:38.811  1702: 2395 I/Tag      ]
//! Studio      2026-03-17 16:13:38.811  1702-2395  Tag  com.app  I  message
//! old Studio  2026-03-17 16:13:38.811 1702-2395/com.app I/Tag: message
//! ```
//!
//! Modifiers change the time's form, and add a zone after it or a user before the process.

use std::borrow::Cow;

use memchr::{memchr, memrchr};

use super::Header;

/// The days before each month. Formats leave out the year, so leap days are ignored here, and the coverage tracker
/// allows for the jump that one causes.
const DAYS_BEFORE: [u32; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

/// The header and the message of a line. A line with no header is all message.
pub fn split(line: &[u8]) -> (Header, &[u8]) {
    let (time, rest) = timestamp(line);
    let parts = after_time(rest, if time.is_some() { 8 } else { 1 });
    parts.map_or((Header::default(), line), |(priority, pid, message)| {
        (Header { time, priority: Some(priority), pid }, message)
    })
}

/// Finds the priority among the first `words` words. What follows it tells the format.
fn after_time(mut rest: &[u8], words: usize) -> Option<(u8, Option<u32>, &[u8])> {
    let (mut numbers, mut studio_pid) = ([None, None], None);
    for _ in 0..words {
        rest = rest.trim_ascii_start();
        if let [priority @ (b'V' | b'D' | b'I' | b'W' | b'E' | b'F' | b'A'), after @ ..] = rest {
            let parts = match after {
                [b'/', tagged @ ..] => {
                    after_tag(tagged).map(|(tag, text)| (pid_in(tag).or(studio_pid), text))
                }
                [b'(', after @ ..] => after_process(after),
                [b' ', b' ', text @ ..] if words > 1 => Some((studio_pid, text)),
                [b' ', tagged @ ..] if words > 1 => after_tag(tagged).map(|(_, text)| (numbers[0], text)),
                _ => None,
            };
            if let Some((pid, message)) = parts {
                return Some((*priority, pid, message));
            }
        }
        let (word, after) = word(rest);
        match digits(word) {
            Some((number, [])) => numbers = [numbers[1], Some(number)],
            Some((pid, [b'-', ..])) => studio_pid = Some(pid),
            _ => {}
        }
        rest = after;
    }
    None
}

/// Splits `Tag: message`. The colon in `Tag(user: 1702)` is not that one.
fn after_tag(tagged: &[u8]) -> Option<(&[u8], &[u8])> {
    let ends_tag = |&at: &usize| match &tagged[at + 1..] {
        [b' ', rest @ ..] => !matches!(digits(rest.trim_ascii_start()), Some((_, [b')', b':', ..]))),
        rest => rest.is_empty(),
    };
    let colon = memchr::memchr_iter(b':', tagged).find(ends_tag)?;
    Some((&tagged[..colon], tagged.get(colon + 2..).unwrap_or_default()))
}

/// The process in `Tag( 1702)` or `Tag(user: 1702)`.
fn pid_in(tag: &[u8]) -> Option<u32> {
    let inside = tag.strip_suffix(b")")?.rsplit(|byte| b"(: ".contains(byte)).next()?;
    Some(digits(inside)?.0)
}

/// Splits what follows the opening bracket of the process and thread formats.
fn after_process(after: &[u8]) -> Option<(Option<u32>, &[u8])> {
    let close = memchr(b')', after)?;
    let pid = after[..close].split(|&byte| byte == b':').find_map(|part| digits(part.trim_ascii()))?.0;
    let message = after.get(close + 2..).unwrap_or_default().trim_ascii_end();
    let tag = message.ends_with(b")").then(|| memchr::memmem::rfind(message, b"  (")).flatten();
    Some((Some(pid), &message[..tag.unwrap_or(message.len())]))
}

pub fn is_long_header(line: &[u8]) -> bool {
    let inside = line.strip_prefix(b"[ ").filter(|_| line.trim_ascii_end().ends_with(b" ]"));
    inside.is_some_and(|inside| matches!(inside.trim_ascii_start(), [b'0'..=b'9', ..]))
}

/// Reads a line of which [`is_long_header`] holds.
pub fn long_header(line: &[u8]) -> Header {
    let (time, rest) = timestamp(&line[2..]);
    let slash = rest.windows(3).position(|three| three[0] == b' ' && three[2] == b'/');
    let ids = &rest[..slash.unwrap_or(0)];
    let pid =
        ids.rsplit(|&byte| byte == b':').nth(1).and_then(|part| part.rsplit(|&byte| byte == b' ').next());
    Header { time, priority: slash.map(|at| rest[at + 1]), pid: pid.and_then(digits).map(|(pid, _)| pid) }
}

/// Reads `[[YYYY-]MM-DD] HH:MM:SS.fraction` or `seconds.fraction`, and returns the rest.
fn timestamp(line: &[u8]) -> (Option<f64>, &[u8]) {
    let read = || {
        let (mut number, mut rest) = digits(line.trim_ascii_start())?;
        let mut month = None;
        while let [b'-', after @ ..] = rest {
            month = Some(number);
            (number, rest) = digits(after)?;
        }
        let mut days = 0.0;
        if let Some(month) = month {
            days = f64::from(*DAYS_BEFORE.get((month as usize).checked_sub(1)?)?) + f64::from(number);
            (number, rest) = digits(rest.trim_ascii_start())?;
        }
        let mut seconds = f64::from(number);
        while let [b':', after @ ..] = rest {
            (number, rest) = digits(after)?;
            seconds = seconds * 60.0 + f64::from(number);
        }
        let places = rest.strip_prefix(b".")?;
        let (fraction, rest) = digits(places)?;
        let fraction = f64::from(fraction) / 10f64.powi((places.len() - rest.len()) as i32);
        Some((Some(days * 86_400.0 + seconds + fraction), rest))
    };
    read().unwrap_or((None, line))
}

fn digits(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let value =
        digits.iter().try_fold(0u32, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()));
    Some((value.filter(|_| !digits.is_empty())?, rest))
}

fn word(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(bytes.len()))
}

/// `line` without the escape sequences that `-v color` puts at its ends.
pub fn without_colour(mut line: &[u8]) -> &[u8] {
    while let Some(end) = line.starts_with(b"\x1b[").then(|| memchr(b'm', line)).flatten() {
        line = &line[end + 1..];
    }
    let reset = line.ends_with(b"[0m").then(|| memrchr(0x1b, line)).flatten();
    &line[..reset.unwrap_or(line.len())]
}

/// `bytes` as text. Checking first is several times faster than the lossy conversion.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
