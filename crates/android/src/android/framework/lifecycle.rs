//! When Android calls each callback of a component, a fragment or a dialog.

use super::Via;
use crate::android::dex::Member;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Open,
    /// The user leaves with the back key, or a service stops.
    Close,
    Home,
    Search,
    Rotate,
    /// The user comes back from another activity.
    Return,
    Key,
    Touch,
    OptionsItem,
    ContextItem,
    ListItem,
    Preference,
    Start,
    Bind,
    Receive,
    /// An app widget's callback, after the last part of its action.
    AppWidget(&'static str),
    Access(Via),
    /// The app's own call brings it about, as `showDialog` does `onPrepareDialog`.
    OnRequest,
}

/// In the order that Android calls them.
#[rustfmt::skip]
const MOMENTS: &[(Moment, &[&str])] = &[
    (Moment::Open, &[
        "attachBaseContext", "onInflate", "onAttach", "onApplyThemeResource", "onCreate", "onCreatePreferences",
        "onBuildHeaders", "isValidFragment", "onCreateDialog", "onCreateView", "onContentChanged", "onViewCreated",
        "onActivityCreated", "onViewStateRestored", "onAttachFragment", "onStart", "onPostCreate", "onResume",
        "onResumeFragments", "onPostResume", "onAttachedToWindow", "onWindowFocusChanged", "onCreateOptionsMenu",
        "onPrepareOptionsMenu", "onTitleChanged", "onEnterAnimationComplete",
    ]),
    (Moment::Close, &[
        "onBackPressed", "finish", "onCancel", "onDismiss", "onPause", "onStop", "onUnbind", "onDestroyView",
        "onDestroy", "onDetach", "onDetachedFromWindow",
    ]),
    (Moment::Home, &["onUserLeaveHint", "onSaveInstanceState"]),
    (Moment::Search, &["onSearchRequested"]),
    (Moment::Rotate, &[
        "onConfigurationChanged", "onRetainNonConfigurationInstance", "onRetainCustomNonConfigurationInstance",
        "onRestoreInstanceState",
    ]),
    (Moment::Return, &["onActivityResult", "onRestart"]),
    (Moment::Key, &["dispatchKeyEvent", "onKeyDown", "onKeyUp"]),
    (Moment::Touch, &["dispatchTouchEvent", "onUserInteraction", "onTouchEvent"]),
    (Moment::OptionsItem, &["onMenuOpened", "onMenuItemSelected", "onOptionsItemSelected", "onOptionsMenuClosed"]),
    (Moment::ContextItem, &["onContextItemSelected", "onContextMenuClosed"]),
    (Moment::ListItem, &["onListItemClick"]),
    (Moment::Preference, &["onPreferenceTreeClick", "onHeaderClick"]),
    (Moment::Start, &["onStartCommand", "onHandleIntent", "onHandleWork"]),
    (Moment::Bind, &["onBind", "onRebind"]),
    (Moment::Receive, &["onReceive"]),
    (Moment::AppWidget("UPDATE"), &["onUpdate"]),
    (Moment::AppWidget("ENABLED"), &["onEnabled"]),
    (Moment::AppWidget("DISABLED"), &["onDisabled"]),
    (Moment::AppWidget("DELETED"), &["onDeleted"]),
    (Moment::Access(Via::Query), &["query"]),
    (Moment::Access(Via::Insert), &["insert", "bulkInsert"]),
    (Moment::Access(Via::Update), &["update"]),
    (Moment::Access(Via::Delete), &["delete"]),
    (Moment::OnRequest, &["onPrepareDialog", "onRequestPermissionsResult", "onCreateContextMenu"]),
];

/// A callback's moment, and its place in the order of calls.
pub(crate) fn moment(callback: &Member) -> Option<(Moment, usize)> {
    match (&*callback.name, callback.parameters().next()) {
        ("onStart", Some("Landroid/content/Intent;")) => Some((Moment::Start, 0)),
        ("onCreateDialog", Some("I")) => Some((Moment::OnRequest, 0)),
        (name, _) => MOMENTS
            .iter()
            .find_map(|(moment, names)| Some((*moment, names.iter().position(|&known| known == name)?))),
    }
}

/// Whether Android calls this by itself, and not because the app registered its object as a listener.
pub(crate) fn is_lifecycle(callback: &Member) -> bool {
    moment(callback).is_some() || matches!(&*callback.name, "onNewIntent" | "onLowMemory" | "onTrimMemory")
}
