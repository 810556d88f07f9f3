//! An assertion's text, as reports show it.

use super::SourceMap;
use super::surface::{Assert, Forms};
use super::token::Names;

pub(super) fn assertion(assert: &Assert, _: &Forms, _: &Names, sources: &SourceMap) -> String {
    sources.text(assert.span).split_whitespace().collect::<Vec<_>>().join(" ")
}
