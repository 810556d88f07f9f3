//! A comparison as text, JSON or one HTML page, each with its box plots.

use std::fmt;

use maud::{Markup, html};
use serde_json::{Value, json};

use super::{App, Comparison, Normality, Sample, statistics::ALPHA};
use crate::device::html::{Axis, page};
use crate::text::inert;

const HEADINGS: [&str; 8] = ["strategy", "runs", "mean", "median", "normal", "p", "A12", "covers more"];

/// The width of a box plot in characters.
const PLOT_WIDTH: usize = 60;

impl Comparison {
    /// A list with one object for each app and strategy other than the baseline.
    pub fn to_json(&self) -> Value {
        let describe = |sample: &Sample| {
            let [min, q1, median, q3, max] = sample.five_numbers();
            json!({
                "runs": sample.covered.len(), "mean": sample.mean(), "median": median,
                "min": min, "q1": q1, "q3": q3, "max": max, "normality": sample.normality,
            })
        };
        let row = |app: &App, sample: &Sample| {
            json!({
                "app": app.name,
                "strategy": sample.strategy,
                "baseline": self.baseline,
                "p_value": sample.test.map(|test| test.p_value),
                "u": sample.test.map(|test| test.u),
                "a12": sample.test.map(|test| test.a12),
                "effect": sample.test.map(|test| test.magnitude()),
                "changed_methods": app.changed_methods,
                "sample": describe(sample),
                "baseline_sample": app.samples.last().filter(|last| last.is_baseline).map(describe),
            })
        };
        let samples = self.apps.iter().flat_map(|app| app.samples.iter().map(move |sample| (app, sample)));
        samples.filter(|(_, sample)| !sample.is_baseline).map(|(app, sample)| row(app, sample)).collect()
    }

    /// A self-contained page.
    pub fn to_html(&self) -> String {
        let body = html! {
            p.aside { (self.key()) " Each dot is a run." }
            @for app in &self.apps {
                h2 { (app.title()) }
                div.scroll { table {
                    tr { @for heading in HEADINGS { th { (heading) } } }
                    @for sample in &app.samples { tr { @for cell in sample.cells() { td { (cell) } } } }
                } }
                (app.box_plots())
            }
        };
        page(&format!("Strategies against {}", self.baseline), &body)
    }

    fn key(&self) -> String {
        let baseline = inert(&self.baseline);
        format!(
            "normal: Shapiro-Wilk. p: one-sided Mann-Whitney against {baseline}. Both at the {ALPHA} level.\n\
             A12: the chance that a run covers more than one of {baseline}.\n\
             A box spans the quartiles around the median, and its whiskers span all runs."
        )
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for app in &self.apps {
            writeln!(out, "{}", app.title())?;
            let mut rows = vec![HEADINGS.map(String::from)];
            rows.extend(app.samples.iter().map(Sample::cells));
            let widths: [usize; 8] = std::array::from_fn(|column| {
                rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(80)
            });
            for row in &rows {
                let cells = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}"));
                writeln!(out, "{}", cells.collect::<String>().trim_end())?;
            }
            let axis = Axis { most: app.most(), start: 0.0, end: (PLOT_WIDTH - 1) as f64 };
            let margin = widths[0];
            writeln!(out, "\n  {:margin$}  0{:>rest$}", "", axis.most, rest = PLOT_WIDTH - 1)?;
            for (sample, row) in app.samples.iter().zip(&rows[1..]) {
                writeln!(out, "  {:margin$}  {}", row[0], sample.text_plot(axis))?;
            }
            writeln!(out)?;
        }
        writeln!(out, "{}", self.key())
    }
}

impl App {
    fn title(&self) -> String {
        match self.changed_methods {
            Some(count) => format!("{}: {count} changed methods", inert(&self.name)),
            None => inert(&self.name),
        }
    }

    /// The end of the plots' scale.
    fn most(&self) -> f64 {
        let greatest = self.samples.iter().filter_map(|sample| sample.covered.last().copied());
        greatest.fold(self.changed_methods.map_or(0.0, f64::from), f64::max)
    }

    fn box_plots(&self) -> Markup {
        let axis = Axis { most: self.most(), start: 150.0, end: 940.0 };
        let bottom = 16.0 + 44.0 * self.samples.len() as f64;
        html! {
            svg.chart viewBox={ "0 0 960 " (bottom + 44.0) } role="img" aria-label="Box plots" {
                (axis.across(12.0, bottom, "changed methods covered"))
                @for (index, sample) in self.samples.iter().enumerate() {
                    @let y = 36.0 + 44.0 * index as f64;
                    @let [min, q1, median, q3, max] = sample.five_numbers().map(|value| axis.at(value));
                    text x="138" y=(y + 4.0) text-anchor="end" { (sample.strategy) }
                    g.box.baseline[sample.is_baseline] {
                        path d={ "M" (min) " " (y - 6.0) "v12v-6H" (max) "v-6v12" } fill="none" {}
                        path d={ "M" (q1) " " (y - 13.0) "H" (q3) "v26H" (q1) "z" } {}
                        path d={ "M" (median) " " (y - 13.0) "v26" } stroke-width="3" {}
                        @for (run, &value) in sample.covered.iter().enumerate() {
                            circle.run cx=(axis.at(value)) cy=(y - 8.0 + (run * 2 % 5 * 4) as f64) r="1.8" {}
                        }
                    }
                }
            }
        }
    }
}

impl Sample {
    /// The cells under [`HEADINGS`].
    fn cells(&self) -> [String; 8] {
        let chance = |p: f64| if p < 0.001 { format!("{p:.3e}") } else { format!("{p:.4}") };
        let normal = match self.normality {
            Normality::Normal(test) => format!("yes (p {})", chance(test.p_value)),
            Normality::NotNormal(test) => format!("no (p {})", chance(test.p_value)),
            Normality::Constant => "constant".into(),
            Normality::Untested => "untested".into(),
        };
        let [p, effect, verdict] = match self.test {
            Some(test) => [
                chance(test.p_value),
                format!("{:.2} {}", test.a12, test.magnitude()),
                if test.p_value < ALPHA { "yes" } else { "not shown" }.into(),
            ],
            None => {
                ["", "", if self.is_baseline { "baseline" } else { "no baseline runs" }].map(String::from)
            }
        };
        let (runs, median) = (self.covered.len().to_string(), self.five_numbers()[2].to_string());
        [inert(&self.strategy), runs, format!("{:.2}", self.mean()), median, normal, p, effect, verdict]
    }

    fn text_plot(&self, axis: Axis) -> String {
        let [min, q1, median, q3, max] = self.five_numbers().map(|value| axis.at(value).round() as usize);
        let glyph = |column| match column {
            _ if column == median => '#',
            _ if (q1..=q3).contains(&column) => '=',
            _ if column == min || column == max => '|',
            _ if column > min => '-',
            _ => ' ',
        };
        (0..=max).map(glyph).collect()
    }
}
