//! The lines that probes and tests write to the log.

use std::fmt;

/// The tag of every mark.
pub const TAG: &str = "AETing";

/// A message that AETing wrote to the log. It is recognised by its text, since some log formats leave out the tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark<'a> {
    /// The method with this descriptor was entered.
    Hit(&'a str),
    /// The test of this name begins.
    Begin(&'a str),
    /// The test is about to do this.
    Step(&'a str),
    /// The test of this name is over.
    End(&'a str),
    /// A token that the reader of the log writes itself. Once it reads the token back, it has read every earlier line.
    Sync(&'a str),
}

impl<'a> Mark<'a> {
    pub fn parse(message: &'a str) -> Option<Self> {
        let (kind, text) = message.trim_ascii().strip_prefix("aeting:")?.split_once(' ')?;
        match kind {
            "hit" => Some(Self::Hit(text)),
            "begin" => Some(Self::Begin(text)),
            "step" => Some(Self::Step(text)),
            "end" => Some(Self::End(text)),
            "sync" => Some(Self::Sync(text)),
            _ => None,
        }
    }
}

impl fmt::Display for Mark<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (kind, text) = match self {
            Self::Hit(text) => ("hit", text),
            Self::Begin(text) => ("begin", text),
            Self::Step(text) => ("step", text),
            Self::End(text) => ("end", text),
            Self::Sync(text) => ("sync", text),
        };
        write!(out, "aeting:{kind} {}", crate::text::inert(text))
    }
}
