//! A route, as the calls that make it.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{Arguments, Hop, Link, LinkId, LinkStructure, PageId};

/// A way through the app. It prints as one call a line, and serialises as `{"calls": [...]}`.
#[derive(Clone, Debug)]
pub struct Route<'a> {
    structure: &'a LinkStructure,
    start: Option<PageId>,
    links: Vec<LinkId>,
}

/// One call of a route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Call<'a> {
    /// The page object whose method it is. For an action on the device, the page that is showing, if any.
    pub page: Option<&'a str>,
    /// The method.
    pub method: &'a str,
    /// The page that shows afterwards.
    pub target: Option<&'a str>,
    /// What the method is called with.
    #[serde(flatten)]
    pub arguments: &'a Arguments,
    /// Whether the call opens the app.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub entry: bool,
    /// Whether it is an action on the device.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub device: bool,
}

impl<'a> Call<'a> {
    /// The call that a link makes while this page is showing.
    #[doc(hidden)]
    pub fn new(structure: &'a LinkStructure, link: &'a Link, showing: Option<PageId>) -> Self {
        let name = |page: Option<PageId>| page.or(showing).map(|page| structure.name(page));
        let (page, method) = structure.callee(link);
        Self {
            page: name(page),
            method,
            target: name(link.hop.target()),
            arguments: &link.arguments,
            entry: matches!(link.hop, Hop::Entry(_)),
            device: link.hop == Hop::Device,
        }
    }
}

impl<'a> Route<'a> {
    pub(super) fn new(structure: &'a LinkStructure, start: Option<PageId>, links: Vec<LinkId>) -> Self {
        Self { structure, start, links }
    }

    /// The page that it starts on, unless it starts outside the app.
    pub fn start(&self) -> Option<PageId> {
        self.start
    }

    /// The links that it takes.
    pub fn links(&self) -> &[LinkId] {
        &self.links
    }

    /// The calls, in order.
    pub fn calls(&self) -> impl Iterator<Item = Call<'a>> {
        self.links.iter().scan(self.start, |showing, &link| {
            let link = self.structure.link(link);
            let call = Call::new(self.structure, link, *showing);
            *showing = link.hop.target().or(*showing);
            Some(call)
        })
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.page.filter(|_| !self.device).unwrap_or("device");
        write!(out, "{owner}.{}({})", self.method, self.arguments.to_python())
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.calls().try_for_each(|call| writeln!(out, "{call}"))
    }
}

impl Serialize for Route<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut route = serializer.serialize_struct("Route", 1)?;
        route.serialize_field("calls", &self.calls().collect::<Vec<_>>())?;
        route.end()
    }
}
