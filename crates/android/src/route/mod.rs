//! Routes between the pages of an app, found as counterexamples by the refinement checker.
//!
//! A [`Router`] compiles a [`LinkStructure`] once and then answers any number of queries, from any thread.
//!
//! ```
//! use aeting::route::{LinkStructure, Query, Router};
//!
//! let links = LinkStructure::parse(
//!     r#"{
//!       "home-cart": {"method": "open_cart", "requires": ["logged_in"]},
//!       "home-login": "open_login",
//!       "login-home": {"method": "submit", "sets": ["logged_in"]}
//!     }"#,
//! )?;
//! let router = Router::new(links);
//! let route = router.route(&Query::between("home", "cart"))?.expect("there is a route");
//! assert_eq!(route.to_string(), "home.open_login()\nlogin.submit()\nhome.open_cart()\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alternatives;
mod caching;
mod calls;
mod cspm;
mod flags;
mod gap;
mod identifiers;
pub(crate) mod literal;
mod machines;
mod nearest;
mod observer;
mod picture;
mod planning;
mod query;
mod router;
mod stored;
mod structure;
mod tour;

pub(crate) use caching::CachingRouter;
pub use calls::{Call, Route};
pub use flags::{Condition, Effects};
pub use gap::{Gap, MissingLink, Unmet};
pub(crate) use identifiers::Identifiers;
pub use query::{Error, Query};
pub use router::Router;
pub use structure::{Arguments, Hop, Link, LinkId, LinkStructure, PageId};
pub use tour::Tour;
