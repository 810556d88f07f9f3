//! The options that limit the search for routes.

use std::time::Duration;

use crate::{
    limits::Limits,
    text::units::{parse_count, parse_seconds, parse_size},
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Give up after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// Give up when a search passes this many states [default: 20M]
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    max_states: Option<u64>,
    /// Give up past this much memory, such as 500M [default: 85% of the machine or container]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_memory: Option<u64>,
}

impl Options {
    pub fn limits(&self) -> Limits {
        Limits::default()
            .with_timeout(self.timeout)
            .with_max_states(self.max_states)
            .with_max_memory(self.max_memory)
    }
}
