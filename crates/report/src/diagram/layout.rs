//! Where a diagram's nodes and edges go. Small graphs get dagre's layered layout. Its cost grows much faster
//! than the graph, so large ones get a column for each distance from the start, and direct edges.

use std::collections::VecDeque;

use dagre::{
    EdgeLabel, LayoutOptions, NodeLabel, RankDir,
    graph::{Graph, GraphOptions},
    layout::types::LabelPos,
};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::{Diagram, Edge, Shape, Tone};

pub(super) const LINE_HEIGHT: f64 = 15.0;

/// The advance of a character of the 12-pixel fixed-width font.
const CHARACTER_WIDTH: f64 = 7.3;

/// The most nodes and edges, taken together, that dagre lays out.
const LAYERED_LIMIT: usize = 250;

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// The space that a node or a label takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    pub centre: Point,
    pub width: f64,
    pub height: f64,
}

/// The points that an edge bends towards, from its start to its tip, and the place of its label.
pub(super) struct Course {
    pub points: Vec<Point>,
    pub label: Area,
}

pub(super) struct Layout {
    pub nodes: Vec<Area>,
    pub edges: Vec<Course>,
}

pub(super) fn arrange(diagram: &Diagram) -> Layout {
    let padded = |label: &str, shape: Shape| {
        let text = text_area(label, Point::default());
        let stretch = if shape == Shape::Oval { 1.2 } else { 1.0 };
        let height = text.height.max(LINE_HEIGHT) * stretch + 14.0;
        Area { width: (text.width * stretch + 20.0).max(height), height, ..text }
    };
    let mut nodes: Vec<_> = diagram.nodes.iter().map(|node| padded(&node.label, node.shape)).collect();
    let mut courses = if (1..=LAYERED_LIMIT).contains(&(nodes.len() + diagram.edges.len())) {
        place_in_layers(diagram, &mut nodes)
    } else {
        place_in_columns(diagram, &mut nodes);
        FxHashMap::default()
    };
    // The height of the labels so far between each pair of nodes.
    let mut stacks = FxHashMap::default();
    let edges = diagram.edges.iter().enumerate().map(|(number, edge)| {
        let stack = stacks.entry((edge.from, edge.to)).or_insert(0.0);
        let earlier = std::mem::replace(stack, *stack + label_height(edge));
        courses.remove(&number).unwrap_or_else(|| direct_course(edge, &nodes, earlier))
    });
    Layout { edges: edges.collect(), nodes }
}

fn text_area(text: &str, centre: Point) -> Area {
    let width = text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0) as f64 * CHARACTER_WIDTH;
    Area { centre, width, height: text.lines().count() as f64 * LINE_HEIGHT }
}

fn label_height(edge: &Edge) -> f64 {
    edge.label.lines().count().max(1) as f64 * LINE_HEIGHT
}

/// The width and the height that each node's loops and their labels take above it.
fn headroom(diagram: &Diagram) -> Vec<Area> {
    let mut rooms = vec![Area::default(); diagram.nodes.len()];
    for edge in diagram.edges.iter().filter(|edge| edge.from == edge.to) {
        let room = &mut rooms[edge.from.0];
        room.width = room.width.max(text_area(&edge.label, room.centre).width);
        room.height = room.height.max(LOOP_HEIGHT) + label_height(edge);
    }
    rooms
}

/// Places the nodes, and returns the course of each edge that is not a loop.
fn place_in_layers(diagram: &Diagram, nodes: &mut [Area]) -> FxHashMap<usize, Course> {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (number, (area, room)) in nodes.iter().zip(headroom(diagram)).enumerate() {
        let (width, height) = (area.width.max(room.width), area.height + 2.0 * room.height);
        graph.set_node(number.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    let between = || diagram.edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to);
    // By default dagre breaks cycles depth first, which makes the drawing as long as the longest path.
    let mut order = vec![0; nodes.len()];
    columns(diagram).into_iter().flatten().enumerate().for_each(|(rank, node)| order[node] = rank);
    let is_backward = |edge: &Edge| order[edge.to.0] < order[edge.from.0];
    let ends = |edge: &Edge| {
        (if is_backward(edge) { [edge.to, edge.from] } else { [edge.from, edge.to] })
            .map(|end| end.0.to_string())
    };
    for (number, edge) in between() {
        let Area { width, height, .. } = text_area(&edge.label, Point::default());
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        let [left, right] = ends(edge);
        graph.set_edge(left, right, Some(label), Some(&number.to_string()));
    }
    let spacing = LayoutOptions { nodesep: 24.0, edgesep: 12.0, ranksep: 60.0, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(LayoutOptions { rankdir: RankDir::LR, ..spacing }));

    for (number, area) in nodes.iter_mut().enumerate() {
        if let Some(&NodeLabel { x: Some(x), y: Some(y), .. }) = graph.node(&number.to_string()) {
            area.centre = Point { x, y };
        }
    }
    let course = |(number, edge): (usize, &Edge)| {
        let [left, right] = ends(edge);
        let placed = graph.edge(&left, &right, Some(&number.to_string()))?;
        let mut points: Vec<_> = placed.points.iter().map(|point| Point { x: point.x, y: point.y }).collect();
        if is_backward(edge) {
            points.reverse();
        }
        let distance = |&bend: &usize| placed.x.map_or(0.0, |x| (points[bend].x - x).abs());
        let bend = (1..points.len().saturating_sub(1)).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        // The curve does not pass through its control points, so it needs one at each end of the label to cross it.
        let label = text_area(&edge.label, points[bend]);
        let reach = (label.width / 2.0).max(1.0).copysign(points[bend + 1].x - label.centre.x);
        points
            .splice(bend..=bend, [-reach, reach].map(|dx| Point { x: label.centre.x + dx, ..label.centre }));
        let last = points.len() - 1;
        points[0] = nodes[edge.from.0].border_towards(points[1]);
        points[last] = nodes[edge.to.0].border_towards(points[last - 1]);
        Some((number, Course { points, label }))
    };
    between().filter_map(course).collect()
}

/// The nodes at each distance from where the graph starts.
fn columns(diagram: &Diagram) -> Vec<Vec<usize>> {
    let nodes = &diagram.nodes;
    let mut successors = vec![Vec::new(); nodes.len()];
    let mut entered = vec![false; nodes.len()];
    for edge in &diagram.edges {
        successors[edge.from.0].push(edge.to.0);
        entered[edge.to.0] = true;
    }
    let mut roots: Vec<_> = (0..nodes.len()).collect();
    roots.sort_by_key(|&node| (nodes[node].tone != Tone::Start, entered[node]));

    let mut columns: Vec<Vec<usize>> = Vec::new();
    let mut placed = vec![false; nodes.len()];
    for root in roots {
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((node, depth)) = queue.pop_front() {
            if std::mem::replace(&mut placed[node], true) {
                continue;
            }
            columns.resize(columns.len().max(depth + 1), Vec::new());
            columns[depth].push(node);
            queue.extend(successors[node].iter().map(|&next| (next, depth + 1)));
        }
    }
    columns
}

fn place_in_columns(diagram: &Diagram, nodes: &mut [Area]) {
    let (mut left, headroom) = (0.0, headroom(diagram));
    for column in columns(diagram) {
        let width = column.iter().map(|&node| nodes[node].width).fold(0.0, f64::max);
        let above = |node: usize| headroom[node].height + LOOP_HEIGHT;
        let mut top = -column.iter().map(|&node| above(node) + nodes[node].height).sum::<f64>() / 2.0;
        for node in column {
            top += above(node) + nodes[node].height;
            nodes[node].centre = Point { x: left + width / 2.0, y: top - nodes[node].height / 2.0 };
        }
        left += width + 320.0;
    }
}

/// How far a loop rises above its node.
const LOOP_HEIGHT: f64 = 20.0;

/// A loop or a slight arc, clear of `earlier` labels of this height between the same nodes. Loops share one line.
fn direct_course(edge: &Edge, nodes: &[Area], earlier: f64) -> Course {
    let (from, to) = (nodes[edge.from.0], nodes[edge.to.0]);
    if edge.from == edge.to {
        let (x, y) = (from.centre.x, from.centre.y - from.height / 2.0);
        let top = y - LOOP_HEIGHT;
        let corners = [(x - 6.0, y), (x - 16.0, top), (x + 16.0, top), (x + 6.0, y)];
        let label = text_area(&edge.label, Point { x, y: top - earlier - label_height(edge) / 2.0 });
        return Course { points: corners.map(|(x, y)| Point { x, y }).to_vec(), label };
    }
    let (dx, dy) = (to.centre.x - from.centre.x, to.centre.y - from.centre.y);
    let bow = 2.0 * (earlier + label_height(edge)) / dx.hypot(dy).max(1.0);
    let bend = Point { x: from.centre.x + dx / 2.0 + dy * bow, y: from.centre.y + dy / 2.0 - dx * bow };
    let (start, tip) = (from.border_towards(bend), to.border_towards(bend));
    Course { points: vec![start, bend, tip], label: text_area(&edge.label, start.midway(tip).midway(bend)) }
}

impl Point {
    pub fn midway(self, other: Self) -> Self {
        Self { x: self.x.midpoint(other.x), y: self.y.midpoint(other.y) }
    }
}

impl Area {
    fn border_towards(&self, point: Point) -> Point {
        let (dx, dy) = (point.x - self.centre.x, point.y - self.centre.y);
        let overshoot = (2.0 * dx.abs() / self.width).max(2.0 * dy.abs() / self.height).max(1.0);
        Point { x: self.centre.x + dx / overshoot, y: self.centre.y + dy / overshoot }
    }
}
