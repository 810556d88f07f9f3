//! What Android itself does, as far as the analysis needs to know it.

pub(crate) mod broadcasts;
pub(crate) mod destructive;
pub(crate) mod lifecycle;
pub(crate) mod tile;
mod via;

pub(crate) use self::via::Via;
