//! Overrides such as `N=2..10`, which stand for one run of a script with each value.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Error, Input, Suite};

/// The most combinations of values in a sweep.
const MAX_POINTS: u64 = 10_000;

/// Constants, each with one value.
pub(super) type Point = Vec<(String, String)>;

/// The integers that a value stands for, if it is a range. No CSPm expression has this form.
fn range(value: &str) -> Option<RangeInclusive<i64>> {
    let (first, last) = value.split_once("..")?;
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
}

/// Whether an override has this value, or a range that includes it.
pub(super) fn covers(given: &str, value: &str) -> bool {
    given == value
        || range(given).zip(value.parse().ok()).is_some_and(|(range, value)| range.contains(&value))
}

impl Suite {
    /// Whether any override is a range.
    pub fn is_sweep(&self) -> bool {
        self.overrides.iter().any(|(_, value)| range(value).is_some())
    }

    /// Every combination of values, ascending, with the last constant changing fastest.
    pub(super) fn points(&self) -> Result<Vec<Point>, Error> {
        let mut points = vec![Point::new()];
        for (name, value) in &self.overrides {
            let refuse = |why: &str| Err(Error::Sweep(format!("{name}={value}: {why}")));
            let values = match range(value) {
                Some(_) if self.overrides.iter().filter(|other| other.0 == *name).count() > 1 => {
                    return refuse("a constant with a range can be given only once");
                }
                None => vec![value.clone()],
                Some(range) if range.is_empty() => return refuse("the range is empty"),
                Some(range) if range.end().abs_diff(*range.start()) >= MAX_POINTS / points.len() as u64 => {
                    return refuse(&format!("a sweep may have at most {MAX_POINTS} combinations"));
                }
                Some(range) => range.map(|value| value.to_string()).collect(),
            };
            let extend = |(point, value): (&Point, String)| [&point[..], &[(name.clone(), value)]].concat();
            points = points.iter().cartesian_product(values).map(extend).collect();
        }
        Ok(points)
    }

    /// Each script with each combination of the constants that it has. A range that is refused is left as it is
    /// written, so that the script does not load.
    pub(super) fn jobs(&self) -> Vec<(&Input, Point)> {
        let points = self.points().unwrap_or_else(|_| vec![self.overrides.clone()]);
        let mut jobs = Vec::new();
        for input in &self.inputs {
            let own = if points.len() > 1 { self.load(input, &points[0]).1 } else { points[0].clone() };
            let is_own = |(name, _): &&(String, String)| own.iter().any(|(other, _)| name == other);
            let points = points.iter().map(|point| point.iter().filter(is_own).cloned().collect_vec());
            jobs.extend(points.unique().map(|point| (input, point)));
        }
        jobs
    }

    /// The values of a point that came from ranges.
    pub(super) fn swept(&self, point: &Point) -> Point {
        point.iter().filter(|given| !self.overrides.contains(given)).cloned().collect()
    }
}
