//! Tiles of the quick settings.

/// The action by which a service offers a tile.
pub(crate) const ACTION: &str = "android.service.quicksettings.action.QS_TILE";

/// Shell commands that add a tile, tap it and remove it. Android drops a tap on a tile that is not in view.
pub(crate) fn tap(component: &str) -> Vec<Vec<String>> {
    let command = |words: &[&str]| words.iter().map(|&word| word.into()).collect();
    vec![
        command(&["cmd", "statusbar", "add-tile", component]),
        command(&["cmd", "statusbar", "expand-settings"]),
        command(&["sleep", "1"]),
        command(&["cmd", "statusbar", "click-tile", component]),
        command(&["sleep", "1"]),
        command(&["cmd", "statusbar", "collapse"]),
        command(&["cmd", "statusbar", "remove-tile", component]),
    ]
}
