//! The requests by which one component asks Android for another.

use std::fmt;

use serde::Serialize;

/// A kind of transition, named after the call that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Via {
    StartActivity,
    /// A fragment or a dialog appears, or an alias hands on to its activity.
    Show,
    /// A screen closes, and the one that opened it is back.
    Finish,
    StartService,
    StopService,
    BindService,
    UnbindService,
    /// The user's screen is joined by a running service.
    RunWith,
    SendBroadcast,
    RegisterReceiver,
    Notify,
    CancelNotification,
    Query,
    Insert,
    Update,
    Delete,
}

impl Via {
    /// Whether it is a call to a content provider.
    pub fn is_access(self) -> bool {
        matches!(self, Self::Query | Self::Insert | Self::Update | Self::Delete)
    }
}

impl fmt::Display for Via {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}
