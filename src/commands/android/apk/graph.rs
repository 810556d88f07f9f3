//! The APK half of `aeting graph`.

use std::path::Path;

use crate::android::{Graph, GraphKind};
use itertools::Itertools;

use super::builds::Reading;

#[derive(clap::Args)]
#[group(id = "app-graph")]
pub struct Options {
    /// Which graph of the app [default: screens]
    #[arg(long, value_enum)]
    pub kind: Option<GraphKind>,
    #[command(flatten)]
    pub reading: Reading,
}

/// The graph of the app at `path`. Says on the standard error where the way is hidden.
pub fn draw(path: &Path, options: &Options) -> anyhow::Result<Graph> {
    let graph = options.reading.read(path)?.model().graph(options.kind.unwrap_or(GraphKind::Screens));
    let by_reason = graph.hidden.iter().into_group_map_by(|hidden| &hidden.reason);
    for (reason, spots) in by_reason.into_iter().sorted_by_key(|&(reason, _)| reason) {
        let places = spots.iter().map(|hidden| &hidden.place).unique().collect_vec();
        let more = if places.len() > 3 { format!(" and {} more", places.len() - 3) } else { String::new() };
        eprintln!("note: edges may be missing in {}{more}: {reason}", places.iter().take(3).format(", "));
    }
    Ok(graph)
}
