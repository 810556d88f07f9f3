//! CSP as the textbooks define it, except that ✓ is an ordinary event that leads to `STOP`.

pub mod claim;
pub mod graph;
pub mod operational;
pub mod process;
