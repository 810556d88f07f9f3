//! A comparison as text, JSON or one HTML page, each with its box plots.

use std::{cmp::Ordering, fmt};

use maud::{Markup, html};
use serde_json::{Value, json};

use super::{App, Comparison, Normality, Sample, statistics::ALPHA};
use crate::device::{
    coverage::Session,
    html::{Axis, origin, page},
};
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
                "p_value_fewer": sample.reverse_test.map(|test| test.p_value),
                "devices": self.sessions,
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
        let devices: Vec<_> = self.sessions.iter().map(|session| ("Device", session.to_string())).collect();
        let body = html! {
            (origin(Session::warning(&self.sessions), &devices))
            @for app in &self.apps {
                h2 { (app.title()) }
                @for finding in app.findings() { p { (finding) } }
                (app.box_plots())
                div.scroll { table {
                    tr { @for (column, heading) in HEADINGS.iter().enumerate() { th.number[column > 0] { (heading) } } }
                    @for sample in &app.samples { tr { @for (column, cell) in sample.cells().iter().enumerate() { td.number[column > 0] { (cell) } } } }
                } }
            }
            h2 { "Method" }
            p.aside { (self.key()) " Each dot is a run." }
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
            app.findings().try_for_each(|finding| writeln!(out, "{finding}\n"))?;
        }
        Session::warning(&self.sessions).iter().try_for_each(|warning| writeln!(out, "{warning}"))?;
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

    /// A sentence on each strategy against the baseline.
    fn findings(&self) -> impl Iterator<Item = String> {
        self.samples.iter().filter_map(|sample| {
            let baseline = sample.test.and(self.samples.last())?;
            let [ours, theirs] = [sample, baseline].map(|it| inert(&it.strategy));
            let claim = match sample.standing() {
                Ordering::Greater => format!("{ours} covers more than {theirs}"),
                Ordering::Less => format!("{ours} covers fewer methods than {theirs}"),
                Ordering::Equal => format!("These runs show no clear difference between {ours} and {theirs}"),
            };
            let [our_median, their_median] = [sample, baseline].map(|it| it.five_numbers()[2]);
            Some(format!("{claim}: a median of {our_median} against {their_median}."))
        })
    }

    /// The plots are placed in percentages and the names are text above them, so both fit any width.
    fn box_plots(&self) -> Markup {
        let axis = Axis { most: self.most(), start: 0.0, end: 100.0 };
        let at = |value| format!("{}%", axis.at(value));
        html! {
            div.plots {
                @for sample in &self.samples {
                    @let [min, q1, median, q3, max] = sample.five_numbers();
                    p.plot { (sample.strategy) }
                    svg.boxes height="32" role="img" aria-label={ "From " (min) " to " (max) ", with the median " (median) } {
                        @for tick in axis.ticks() { line.grid x1=(at(tick)) x2=(at(tick)) y1="0" y2="32" {} }
                        g.box.baseline[sample.is_baseline] {
                            line x1=(at(min)) x2=(at(max)) y1="16" y2="16" {}
                            rect x=(at(q1)) width=(at(q3 - q1)) y="3" height="26" {}
                            line x1=(at(median)) x2=(at(median)) y1="3" y2="29" stroke-width="3" {}
                            @for (run, &value) in sample.covered.iter().enumerate() {
                                circle.run cx=(at(value)) cy=(8 + run * 2 % 5 * 4) r="2" {}
                            }
                        }
                    }
                }
                svg.boxes height="48" {
                    @for tick in axis.ticks() { text x=(at(tick)) y="16" text-anchor="middle" { (tick) } }
                    text x="50%" y="36" text-anchor="middle" { "changed methods covered" }
                }
            }
        }
    }
}

impl Sample {
    /// How it stands against the baseline, as far as the tests can show.
    fn standing(&self) -> Ordering {
        let [more, fewer] =
            [self.test, self.reverse_test].map(|test| test.is_some_and(|test| test.p_value < ALPHA));
        more.cmp(&fewer)
    }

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
                match self.standing() {
                    Ordering::Greater => "yes",
                    Ordering::Less => "no, fewer",
                    Ordering::Equal => "not shown",
                }
                .into(),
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
