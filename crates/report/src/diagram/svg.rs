//! A laid-out diagram as SVG. It uses no ids and no style sheet, so a page can hold several.

use itertools::Itertools;
use maud::{Markup, html};

use super::{
    Diagram, Edge, Node, Shape,
    layout::{Area, Course, LINE_HEIGHT, Layout, Point},
    lines,
};

const MARGIN: f64 = 12.0;

pub(super) fn draw(diagram: &Diagram, layout: &Layout) -> Markup {
    let [left, top, width, height] = bounds(layout).map(f64::round);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ (left) " " (top) " " (width) " " (height) }
            font-family="monospace" font-size="12" text-anchor="middle" role="img" {
            title { (lines(&diagram.title).join(" ")) }
            rect x=(left) y=(top) width=(width) height=(height) fill="white" {}
            @for (number, (edge, course)) in diagram.edges.iter().zip(&layout.edges).enumerate() {
                "\n" g data-edge=(number) { (arrow(edge, course)) }
            }
            @for (number, (node, area)) in diagram.nodes.iter().zip(&layout.nodes).enumerate() {
                "\n" g data-node=(number) { (labelled_box(node, area)) }
            }
        }
    }
}

/// The left, top, width and height of everything drawn.
fn bounds(layout: &Layout) -> [f64; 4] {
    let bends = layout.edges.iter().flat_map(|course| &course.points);
    let areas = layout.nodes.iter().copied().chain(layout.edges.iter().map(|course| course.label));
    let areas = areas.chain(bends.map(|&centre| Area { centre, ..Area::default() })).collect_vec();
    let span = |extent: fn(&Area) -> (f64, f64)| {
        let ends = areas.iter().map(extent).flat_map(|(mid, size)| [mid - size / 2.0, mid + size / 2.0]);
        let (low, high) = ends.minmax().into_option().unwrap_or_default();
        (low - MARGIN, high - low + 2.0 * MARGIN)
    };
    let (left, width) = span(|area| (area.centre.x, area.width));
    let (top, height) = span(|area| (area.centre.y, area.height));
    [left, top, width, height]
}

fn labelled_box(node: &Node, area: &Area) -> Markup {
    let (line, fill) = node.tone.colours();
    let radius = match node.shape {
        Shape::Square => 0.0,
        Shape::Rounded => 6.0,
        Shape::Oval => area.height / 2.0,
    };
    html! {
        @if !node.tooltip.is_empty() { title { (lines(&node.tooltip).join("\n")) } }
        rect x=(tenths(area.centre.x - area.width / 2.0)) y=(tenths(area.centre.y - area.height / 2.0))
            width=(tenths(area.width)) height=(tenths(area.height)) rx=(tenths(radius))
            fill=(fill) stroke=(line) stroke-width=(node.tone.line_width()) {}
        (text(&node.label, area))
    }
}

fn arrow(edge: &Edge, course: &Course) -> Markup {
    let (line, _) = edge.tone.colours();
    let [start, .., before, tip] = course.points[..] else { return html! {} };
    let bends = course.points[1..].iter().tuple_windows().with_position();
    let curve = bends.map(|(position, (&bend, &next))| {
        format!("Q{} {}", pair(bend), pair(if position.is_last() { next } else { bend.midway(next) }))
    });
    let label = &course.label;
    let heading = (tip.y - before.y).atan2(tip.x - before.x);
    let barb = |turn: f64| Point {
        x: tip.x - 9.0 * (heading + turn).cos(),
        y: tip.y - 9.0 * (heading + turn).sin(),
    };
    html! {
        path d={ "M" (pair(start)) (curve.collect::<String>()) } fill="none" stroke=(line)
            stroke-width=(edge.tone.line_width()) stroke-dasharray=[edge.dashed.then_some("5 4")] {}
        polygon points=([tip, barb(0.4), barb(-0.4)].map(pair).join(" ")) fill=(line) {}
        @if !edge.label.is_empty() {
            rect x=(tenths(label.centre.x - label.width / 2.0)) y=(tenths(label.centre.y - label.height / 2.0))
                width=(tenths(label.width)) height=(tenths(label.height)) fill="white" {}
        }
        g fill=(line) { (text(&edge.label, &course.label)) }
    }
}

fn text(label: &str, area: &Area) -> Markup {
    let first = area.centre.y + 4.0 - (label.lines().count() as f64 - 1.0) * LINE_HEIGHT / 2.0;
    html! {
        @for (row, line) in lines(label).enumerate() {
            text x=(tenths(area.centre.x)) y=(tenths(first + row as f64 * LINE_HEIGHT)) { (line) }
        }
    }
}

fn pair(point: Point) -> String {
    format!("{},{}", tenths(point.x), tenths(point.y))
}

fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}
