"""Judgements for framework.py and explore.py that take a reading of each app's source. All are model-labelled.

Each is a regular expression with its reason. Whatever is not listed here counts against the tests.
"""

_KOTLIN = "Kotlin generates it, and nothing uses it"
_DEAD = "nothing in the source calls it"

# For each pair, the changed methods that no user can reach, by their descriptors.
UNREACHABLE: dict[str, dict[str, str]] = {
    "age-1-2": {
        r"^L(androidx/)?M1/": "WorkManager schedules with alarms only before Android 6, and the app needs Android 8",
        r"/BirthdayNotificationWorker;": "it runs at 8:00 and at 20:00, and on no input",
    },
    "apidemos": {r"ISecondary\$Stub\$Proxy;->basicTypes": _DEAD},
    "drp-1-2": {
        r"->(access\$)?set(DialogBuilder|QrCodeUtil)": _KOTLIN,
        r"/Logger;->(i|v|log)\(": _DEAD,
    },
    "drp-2-3": {
        r"->refreshMediaLibraryAfterDelete\$default|->(access\$)?setInstance": _KOTLIN,
        r"/Logger(Kt)?;->log\(": _DEAD,
    },
    "drp-3-4": {
        r"\$refreshImages\$1;|->refreshImages\$default": "it is a default argument that every call overrides",
        r"->(access\$)?set(ViewPager|AppResources|ShellUtil)": _KOTLIN,
        r"->(access\$)?getAppResources|->getCurrentScreenOrientation|->showToast(Long)?\(I\)": _DEAD,
    },
    "exp-1-2": {r"->onNothingSelected": "its spinner always has a selection"},
    "noteit-1-2": {
        r"/RoomOpenHelper;->onUpgrade": "the database has one version",
        r"/MainActivity;->on(OptionsItemSelected|SupportNavigateUp)": "the activity's app bar is always hidden",
        r"\$Creator;->newArray|FragmentArgs;->toString": _KOTLIN,
    },
}

# For each pair, the crashes that the app would have on a phone with Android 14, by their messages.
OWN_CRASHES: dict[str, dict[str, str]] = {
    "apidemos": {
        "Service Intent must be explicit": "Android refuses an implicit intent to a service",
        "must override isValidFragment": "a PreferenceActivity must list its fragments",
        "ActionBarShareActionProviderActivity.*NullPointerException": "it opens a world-readable file",
    },
}

# The screens of each app's build. A key is a screen's name in the screen graph. Its value is what exploration sees of
# it, as `ACTIVITY page|popup #MARK#MARK#`, or None if that is the same as for another screen.
SCREENS: dict[str, dict[str, str | None]] = {
    "age-2.apk": {
        "#Home$": "#Developer : Jihan#",
        "#List$": "page .*#List#",
        "#Setting$": "#Theme Icon#",
        "#Detail$": "page (?!.*#Home#).*#Your age details:#",
        "#Save Data$": "#Save Data#",
        "#DatePickerDialog$": "#Next month#",
        "#DatePickerDialog 2$": None,
    },
    "drp-4.apk": {
        **{rf"\.{name}Activity$": rf"\.{name}Activity page" for name in ("Main", "Image", "Settings")},
        "#(即将删除|MaterialAlertDialog)": "popup .*#即将删除",
        "#自定义路径$": "popup .*#自定义路径#",
        **{
            f"#{title}": f"popup .*#{title}#"
            for title in (
                *("当前图片路径", "提示", "请选择你的操作", "识别内容", "自定义路径说明"),
                *("选择路径", "单次查看数量", "媒体扫描方式", "排序方式"),
            )
        },
    },
    # The home page, the page of all records, the sheet that adds one and the dialog that edits one, as R8 names them.
    "exp-2.apk": {
        r"\.MainActivity$": r"\.MainActivity page",
        "#g$": "#@tvTotalIncome#",
        "#j$": "#@spinnerFilter#",
        "#k$": "#@btnInput#",
        "#Dialog$": None,
    },
    "metro-2.apk": {r"\.MainActivity$": "#@counter#", "#SettingsDialog": "#@tempo_bar#"},
    "noteit-2.apk": {
        "#Home": "#@addNote#",
        "#AddText": "#@edit_text_view_title#",
        "#ViewText": "#@edit_text_view_title_view#",
        "#PrivacyPolicy": "#@text_view_privacy_policy#",
        "#Sort By": "popup .*#Sort By#",
        "#Alert$": "popup .*#Alert#",
    },
}
