//! Counts, sizes and times, as people type and read them.

use std::time::Duration;

/// A quantity that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct BadQuantity(&'static str);

/// Reads a size such as `500M` or `1.5GB`. The units are powers of 1,024.
pub fn parse_size(text: &str) -> Result<u64, BadQuantity> {
    let text = text.trim().to_ascii_lowercase();
    let bare = text.strip_suffix("ib").or_else(|| text.strip_suffix('b')).unwrap_or(&text);
    // Nothing runs in less, so a smaller number has lost its unit.
    let bytes = scaled(bare, 1024.0).filter(|&bytes| bytes >= 1 << 20);
    bytes.ok_or(BadQuantity("a size of at least 1M, such as 500M or 2G"))
}

/// Reads a count such as `20000`, `20,000` or `20k`. The units are powers of 1,000.
pub fn parse_count(text: &str) -> Result<u64, BadQuantity> {
    let digits = text.trim().to_ascii_lowercase().replace([',', '_'], "");
    scaled(&digits, 1000.0).ok_or(BadQuantity("a count above zero, such as 20000 or 5M"))
}

/// Reads a number of seconds such as `10` or `0.5s`.
pub fn parse_seconds(text: &str) -> Result<Duration, BadQuantity> {
    let seconds = text.trim().trim_end_matches('s').parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or(BadQuantity("a number of seconds above zero, such as 10 or 0.5"))
}

fn scaled(text: &str, base: f64) -> Option<u64> {
    let (number, power) = (1..)
        .zip(['k', 'm', 'g', 't'])
        .find_map(|(power, unit)| Some((text.strip_suffix(unit)?, power)))
        .unwrap_or((text, 0));
    let value = (number.trim().parse::<f64>().ok()? * base.powi(power)).round();
    (value.is_finite() && value >= 1.0).then_some(value as u64)
}

/// `1,204`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `1 state`, `1,204 states`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `500 MB`, `1.5 GB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        ..0x400 => counted(bytes, "byte"),
        0x400..0x10_0000 => format!("{} kB", bytes >> 10),
        0x10_0000..0x4000_0000 => format!("{} MB", bytes >> 20),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}

/// `0.3 ms`, `12.04 s`.
pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_people_type_them() {
        for (text, bytes) in
            [("500M", 500 << 20), ("500 mb", 500 << 20), ("1.5GiB", 3 << 29), ("2097152", 2 << 20)]
        {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for (text, count) in [("20,000", 20_000), ("1_000", 1000), ("5M", 5_000_000), ("1e6", 1_000_000)] {
            assert_eq!(parse_count(text), Ok(count), "{text}");
        }
        assert_eq!(parse_seconds("0.5s"), Ok(Duration::from_millis(500)));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "lots", "nan", "inf", "5X", "5ms"] {
            assert!(parse_size(text).is_err() && parse_count(text).is_err(), "{text}");
            assert!(parse_seconds(text).is_err(), "{text}");
        }
        assert!(parse_size("500").is_err());
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
    }
}
