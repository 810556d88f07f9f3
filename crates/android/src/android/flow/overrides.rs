//! Which methods of a class are callbacks. A library's classes are in the APK and say what they declare.
//! Android's are not, so an override of theirs is told by its name and by who calls it.

use rustc_hash::FxHashSet;

use super::Code;
use crate::android::dex::{Dispatch, Flags, Member, MethodId};

/// Methods of Android's classes that apps override, and that an app may call itself or not call `on…`.
#[rustfmt::skip]
const OVERRIDDEN: &[&str] = &[
    "run", "call", "doInBackground", "handleMessage", "loadInBackground", "deliverResult", "compare", "compareTo",
    "toString", "equals", "hashCode", "writeToParcel", "describeContents", "accept", "apply", "newThread",
    "getCount", "getItem", "getItemId", "getView", "getDropDownView", "getItemViewType", "getViewTypeCount",
    "isEnabled", "areAllItemsEnabled", "hasStableIds", "newView", "bindView", "convertToString", "getFilter",
    "runQueryOnBackgroundThread", "performFiltering", "publishResults", "getGroup", "getGroupCount", "getGroupId",
    "getGroupView", "getChild", "getChildId", "getChildView", "getChildrenCount", "getChildrenCursor",
    "isChildSelectable", "draw", "dispatchDraw", "drawChild", "computeScroll", "setAlpha", "setColorFilter",
    "getOpacity", "getIntrinsicWidth", "getIntrinsicHeight", "applyTransformation", "initialize", "evaluate",
    "getInterpolation", "generateLayoutParams", "generateDefaultLayoutParams", "checkLayoutParams",
    "dispatchTouchEvent", "dispatchKeyEvent", "attachBaseContext", "isValidFragment", "finish", "query", "insert",
    "update", "delete", "getType", "bulkInsert", "openFile", "openAssetFile", "shouldOverrideUrlLoading",
    "shouldInterceptRequest", "surfaceCreated", "surfaceChanged", "surfaceDestroyed", "afterTextChanged",
    "beforeTextChanged", "onClick", "onLongClick", "onCreate", "onStart", "onResume", "onPause", "onStop",
    "onDestroy", "onReceive", "onBackPressed", "onOptionsItemSelected", "onStartCommand", "onItemClick", "onDraw",
    "onTouchEvent", "onKeyDown", "onActivityResult", "onNewIntent", "onUpdate", "onCheckedChanged",
    "onItemSelected", "onPreferenceChange", "onSharedPreferenceChanged", "onUpgrade", "onLocationChanged",
    "makeView", "createTabContent", "isChecked", "setChecked", "toggle", "performClick", "dispatchHoverEvent",
    "getAccessibilityNodeProvider", "createAccessibilityNodeInfo", "performAction", "surfaceRedrawNeeded",
    "setupDialog", "getItemCount", "createFragment", "getPageTitle", "handleOnBackPressed",
];

const OBJECT: &str = "Ljava/lang/Object;";

/// The callbacks of `class`, given the methods that the app calls itself.
pub(super) fn callbacks(code: &Code, class: &str, called: &FxHashSet<MethodId>) -> Vec<MethodId> {
    let program = code.program();
    let ancestors = program.ancestors(class);
    let (own, foreign): (Vec<&str>, Vec<&str>) =
        ancestors.iter().partition(|class| code.class(class).is_some());
    // Compose brings many collections of its own, and once renamed they would be followed at great cost.
    let is_collection = |class: &&str| {
        class.starts_with("Ljava/")
            && ["Iterable;", "List;", "Set;", "Map;", "Collection;", "Iterator;"]
                .iter()
                .any(|end| class.ends_with(end))
    };
    if code.compose.is_some() && code.apk.looks_obfuscated() && foreign.iter().any(is_collection) {
        return Vec::new();
    }
    let is_marker =
        |class: &str| matches!(class, OBJECT | "Ljava/io/Serializable;" | "Ljava/lang/Cloneable;");
    let is_platform = |class: &&str| program.class(class).is_none() && !is_marker(class);
    let extends_platform = foreign.iter().any(is_platform);
    let only_implements = program.lineage(class).last() == Some(OBJECT);
    let is_anonymous = class.rsplit('$').next().is_some_and(|name| name.starts_with(char::is_numeric));

    let is_callback = |&method: &MethodId| {
        let (member, flags) = (program.member(method), program.flags(method));
        let declares = |class: &&str| program.declared(class, &member.name, &member.signature);
        let is_visible = flags.has(Flags::PUBLIC) || flags.has(Flags::PROTECTED);
        if !is_visible || flags.has(Flags::STATIC) || member.name.starts_with('<') {
            return false;
        }
        if code.dispatch(class, member) != Some(method) {
            return false;
        }
        if foreign.iter().any(|class| declares(class).is_some()) || &*member.name == "toString" {
            return true;
        }
        let is_abstract = |method| program.flags(method).has(Flags::ABSTRACT);
        if !extends_platform || own.iter().filter_map(declares).any(is_abstract) {
            return false;
        }
        let is_named_on =
            member.name.strip_prefix("on").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        OVERRIDDEN.contains(&&*member.name)
            || !called.contains(&method)
                && (is_named_on || is_anonymous || only_implements || calls_super(code, method, member))
    };
    own.iter()
        .filter_map(|class| code.class(class))
        .flat_map(|class| class.methods())
        .filter(is_callback)
        .collect()
}

fn calls_super(code: &Code, method: MethodId, member: &Member) -> bool {
    let mut calls = code.routine(method).into_iter().flat_map(|routine| routine.body.calls());
    calls.any(|(dispatch, call)| {
        dispatch == Dispatch::Super && call.name == member.name && code.dispatch(&call.class, call).is_none()
    })
}
