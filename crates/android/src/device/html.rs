//! What the HTML reports share: a self-contained page, and the axes of a chart.

use aeting_report::report::html::document;
use maud::{Markup, html};

/// A page with this heading, in the style of the reports on devices.
pub fn page(title: &str, body: &Markup) -> String {
    document(title, include_str!("page.css"), &html! { h1 { (title) } (body) })
}

/// What was tested and where, under the warning that a device was simulated.
pub fn origin(warning: Option<&str>, facts: &[(&str, String)]) -> Markup {
    html! {
        @if let Some(warning) = warning { p.note { strong { (warning) } } }
        @for (name, value) in facts { div.aside { (name) ": " (value) } }
    }
}

/// Maps the values from 0 to `most` onto the pixels from `start` to `end`.
#[derive(Clone, Copy)]
pub struct Axis {
    pub most: f64,
    pub start: f64,
    pub end: f64,
}

impl Axis {
    /// The pixel of `value`, to a tenth.
    pub fn at(self, value: f64) -> f64 {
        let share = if self.most > 0.0 { value / self.most } else { 0.0 };
        ((self.start + share * (self.end - self.start)) * 10.0).round() / 10.0
    }

    /// Up to nine round whole values to label.
    pub fn ticks(self) -> impl Iterator<Item = f64> {
        let rough = (self.most / 8.0).max(1.0);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|n| n * power).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        (0..9).map(move |n| f64::from(n) * step).take_while(move |&tick| tick <= self.most)
    }

    /// Upright grid lines from `top` to `bottom`, labelled beneath, and the axis's title.
    pub fn across(self, top: f64, bottom: f64, title: &str) -> Markup {
        html! {
            @for tick in self.ticks() {
                line.grid x1=(self.at(tick)) x2=(self.at(tick)) y1=(top) y2=(bottom) {}
                text x=(self.at(tick)) y=(bottom + 16.0) text-anchor="middle" { (tick) }
            }
            text x=((self.start + self.end) / 2.0) y=(bottom + 36.0) text-anchor="middle" { (title) }
        }
    }
}
