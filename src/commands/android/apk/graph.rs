//! The APK half of `aeting graph`.

use std::path::Path;

use crate::{
    android::{Graph, GraphKind},
    diagram::SVG_LIMIT,
};
use anyhow::ensure;
use itertools::Itertools;

use super::builds::Reading;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    /// The app's methods, and which may call which
    Calls,
    /// Activities, fragments and dialogs, and the widgets that lead from one to another
    Screens,
    /// Activities, services, receivers and providers as states, with the transitions between them
    Components,
}

#[derive(clap::Args)]
#[group(id = "app-graph")]
pub struct Options {
    /// Which graph of the app [default: screens]
    #[arg(long, value_enum)]
    pub kind: Option<Kind>,
    #[command(flatten)]
    pub reading: Reading,
}

/// The graph of the app at `path`. Says on the standard error where edges may be missing.
pub fn draw(path: &Path, options: &Options, is_for_svg: bool) -> anyhow::Result<Graph> {
    let build = options.reading.read(path)?;
    let kind = match options.kind {
        Some(Kind::Calls) => GraphKind::Calls,
        Some(Kind::Screens) | None => GraphKind::Screens,
        Some(Kind::Components) => GraphKind::Components,
    };
    ensure!(
        !(is_for_svg && kind == GraphKind::Calls && build.has_too_many_calls_to_draw()),
        "the graph has more than {SVG_LIMIT} nodes and edges, and SVG is drawn for at most that many: ask for DOT"
    );
    let graph = build.model(&Default::default()).graph(kind);
    let by_reason = graph.hidden.iter().into_group_map_by(|hidden| &hidden.reason);
    for (reason, spots) in by_reason.into_iter().sorted_by_key(|&(reason, _)| reason) {
        let places = spots.iter().map(|hidden| &hidden.place).unique().collect_vec();
        let more = if places.len() > 3 { format!(" and {} more", places.len() - 3) } else { String::new() };
        eprintln!("note: edges may be missing in {}{more}: {reason}", places.iter().take(3).format(", "));
    }
    Ok(graph)
}
