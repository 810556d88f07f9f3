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
    /// The host of an app widget places, updates or removes it.
    AppWidget,
    /// A tile is added to the quick settings, tapped and removed.
    Tile,
    /// The user taps the arrow in the app bar.
    Up,
    Access(Via),
    /// The app's own call brings it about, as `showDialog` does `onPrepareDialog`.
    OnRequest,
}

/// In the order that Android calls them.
#[rustfmt::skip]
const MOMENTS: &[(Moment, &[&str])] = &[
    (Moment::Open, &[
        "attachBaseContext", "onInflate", "onAttach", "onApplyThemeResource", "onCreate", "onCreatePreferences",
        "onBuildHeaders", "isValidFragment", "onCreateDialog", "setupDialog", "onCreateView",
        "onContentChanged", "onViewCreated",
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
    (Moment::AppWidget, &["onEnabled", "onUpdate", "onAppWidgetOptionsChanged", "onDeleted", "onDisabled"]),
    (Moment::Tile, &["onTileAdded", "onStartListening", "onClick", "onStopListening", "onTileRemoved"]),
    (Moment::Up, &["onSupportNavigateUp", "onNavigateUp"]),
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
        ("onClick", Some(_)) => None,
        (name, _) => MOMENTS
            .iter()
            .find_map(|(moment, names)| Some((*moment, names.iter().position(|&known| known == name)?))),
    }
}

/// Whether Android calls this by itself, and not because the app registered its object as a listener.
pub(crate) fn is_lifecycle(callback: &Member) -> bool {
    moment(callback).is_some() || matches!(&*callback.name, "onNewIntent" | "onLowMemory" | "onTrimMemory")
}

/// Callbacks that Android leaves out at their moment on some devices, or in some states of the app.
#[rustfmt::skip]
const OPTIONAL: &[&str] = &[
    "<clinit>", "onInflate", "isValidFragment", "onAttachFragment", "onCreateOptionsMenu", "onPrepareOptionsMenu",
    "onTitleChanged", "onEnterAnimationComplete", "finish", "onCancel", "onDismiss", "onStop", "onUnbind",
    "onDestroyView", "onDestroy", "onDetach", "onDetachedFromWindow", "onSaveInstanceState", "onConfigurationChanged",
    "onRetainNonConfigurationInstance", "onRetainCustomNonConfigurationInstance", "onRestoreInstanceState",
    "onRestart", "onMenuOpened", "onOptionsMenuClosed", "onContextMenuClosed", "onRebind", "bulkInsert",
    "onKeyLongPress", "onStopListening", "onTileRemoved",
];

/// Whether Android is sure to call a callback of this name when its event happens.
pub(crate) fn is_certain(callback: &str) -> bool {
    !OPTIONAL.contains(&callback)
}
