//! The statistics of the thesis's experiment: quartiles, Shapiro-Wilk and Mann-Whitney.

use std::f64::consts::PI;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

/// The significance level of every test.
pub const ALPHA: f64 = 0.05;

/// What the Shapiro-Wilk test says of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Normality {
    /// Normality is not rejected.
    Normal(ShapiroWilk),
    /// Normality is rejected.
    NotNormal(ShapiroWilk),
    /// Every value is the same, so the statistic is undefined.
    Constant,
    /// The test is defined for 3 to 5,000 values.
    Untested,
}

/// The outcome of a Shapiro-Wilk test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ShapiroWilk {
    /// The statistic.
    pub w: f64,
    /// The chance of a lower one from a normal distribution.
    pub p_value: f64,
}

/// The outcome of a one-sided Mann-Whitney test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MannWhitney {
    /// The pairs of runs that the strategy wins, a tie counting half.
    pub u: f64,
    /// By the normal approximation, with tie and continuity corrections.
    pub p_value: f64,
    /// Vargha and Delaney's A12: `u` as a share of all pairs.
    pub a12: f64,
}

impl MannWhitney {
    /// Vargha and Delaney's word for the size of the effect, in either direction.
    pub fn magnitude(&self) -> &'static str {
        match self.a12.max(1.0 - self.a12) {
            0.71.. => "large",
            0.64.. => "medium",
            0.56.. => "small",
            _ => "negligible",
        }
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The value that a `share` of `sorted` lies below, interpolated as R and NumPy do by default.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + place.fract() * (above - below)
}

/// Tests whether `sample` tends to be greater than `baseline`. Both are sorted and not empty.
pub fn mann_whitney(sample: &[f64], baseline: &[f64]) -> MannWhitney {
    let wins = |&value: &f64| {
        baseline.partition_point(|&other| other < value) + baseline.partition_point(|&other| other <= value)
    };
    let u = sample.iter().map(wins).sum::<usize>() as f64 / 2.0;

    let pooled: Vec<_> = itertools::merge(sample, baseline).collect();
    let tied = pooled.chunk_by(|a, b| a == b).map(|run| run.len() as f64);
    let ties: f64 = tied.map(|size| size.powi(3) - size).sum();
    let (pairs, n) = (sample.len() as f64 * baseline.len() as f64, pooled.len() as f64);
    let variance = pairs / 12.0 * (n + 1.0 - ties / (n * (n - 1.0)));
    let p_value =
        if variance > 0.0 { Normal::standard().sf((u - pairs / 2.0 - 0.5) / variance.sqrt()) } else { 1.0 };
    MannWhitney { u, p_value, a12: u / pairs }
}

/// The Shapiro-Wilk test by Royston's approximation (algorithm AS R94, 1995), as in R and SciPy.
pub fn normality(sorted: &[f64]) -> Normality {
    let n = sorted.len();
    if n > 1 && sorted[0] == sorted[n - 1] {
        return Normality::Constant;
    }
    if !(3..=5000).contains(&n) {
        return Normality::Untested;
    }
    let centre = mean(sorted);
    let squares: f64 = sorted.iter().map(|value| (value - centre).powi(2)).sum();
    let spans = sorted.iter().rev().zip(sorted).map(|(high, low)| high - low);
    let slope: f64 = weights(n).iter().zip(spans).map(|(weight, span)| weight * span).sum();
    let w = (slope * slope / squares).min(1.0);
    let test = ShapiroWilk { w, p_value: chance_below(w, n) };
    if test.p_value < ALPHA { Normality::NotNormal(test) } else { Normality::Normal(test) }
}

/// The weights of the upper half of `n` order statistics, the largest first.
fn weights(n: usize) -> Vec<f64> {
    const CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056],
        [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ];
    if n == 3 {
        return vec![0.5f64.sqrt()];
    }
    let squared = |half: &[f64]| 2.0 * half.iter().map(|value| value * value).sum::<f64>();
    let score = |rank| -Normal::standard().inverse_cdf((rank as f64 - 0.375) / (n as f64 + 0.25));
    let scores: Vec<f64> = (1..=n / 2).map(score).collect();

    let (outer, inner) = scores.split_at(if n > 5 { 2 } else { 1 });
    let corrected = |(score, terms): (&f64, &[f64; 6])| {
        score / squared(&scores).sqrt() + polynomial(terms, (n as f64).sqrt().recip())
    };
    let mut weights: Vec<f64> = outer.iter().zip(&CORRECTIONS).map(corrected).collect();
    let scale = (squared(inner) / (1.0 - squared(&weights))).sqrt();
    weights.extend(inner.iter().map(|score| score / scale));
    weights
}

/// The chance that `n` normal values give a statistic below `w`.
fn chance_below(w: f64, n: usize) -> f64 {
    let (size, gap) = (n as f64, (1.0 - w).ln());
    let (value, centre, log_spread) = match n {
        3 => return (6.0 / PI * (w.sqrt().asin() - PI / 3.0)).clamp(0.0, 1.0),
        4..=11 => (
            -(polynomial(&[-2.273, 0.459], size) - gap).max(0.0).ln(),
            polynomial(&[0.544, -0.39978, 0.025054, -0.0006714], size),
            polynomial(&[1.3822, -0.77857, 0.062767, -0.0020322], size),
        ),
        _ => (
            gap,
            polynomial(&[-1.5861, -0.31082, -0.083751, 0.0038915], size.ln()),
            polynomial(&[-0.4803, -0.082676, 0.0030302], size.ln()),
        ),
    };
    Normal::standard().sf((value - centre) / log_spread.exp())
}

fn polynomial(terms: &[f64], x: f64) -> f64 {
    terms.iter().rev().fold(0.0, |sum, term| sum * x + term)
}
