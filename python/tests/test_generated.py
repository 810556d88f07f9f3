"""Generated tests, run with the real uiautomator2 client against a simulated device."""

import ast
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import aeting

APP = "com.example.shop"
STYLES = ["decorated", "plain/pages"]


def click(activity, text, action="onClick"):
    widget = {"type": "android.widget.Button", "attributes": {"android:text": text}}
    return {"steps": [{"source": f"{APP}/.{activity}Activity", "action": action, "widget": widget}]}


def screen(app, activity):
    return next(it for it in app["screens"] if it["window"].endswith(f".{activity}Activity"))


def widget(app, activity, text):
    return next(it for it in screen(app, activity)["widgets"] if it.get("text") == text)


def ruff(folder, *words):
    command = [sys.executable, "-m", "ruff", *words, "--isolated", "--no-cache", folder]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize("pages", STYLES)
def test_the_example_covers_every_method_and_logs_in_once(start, pages):
    phone = start()
    summary = aeting.generate(phone.folder / pages, phone.folder / "scenarios", phone.folder / "out")
    phone.test(pages, "scenarios", "8 passed in")
    for method in (method for scenario in summary["scenarios"] for method in scenario["covers"]):
        assert method in phone.log()
    assert phone.log().count("logIn()V") == 1
    assert sum(step.startswith(f"adb shell monkey -p {APP} -s 1 ") for step in phone.steps()) == 8
    assert [step for step in phone.steps() if "wifi" in step] == ["device.wifi_off()", "device.wifi_on()"]
    assert "ada" not in phone.log()
    ruff(phone.folder / "out", "check")
    ruff(phone.folder / "out", "format", "--check")


def test_replay_and_a_variant_for_the_device(start):
    phone = start()
    phone.test(
        "decorated", "scenarios/about.json", "1 passed", replay=True, device=phone.folder / "old-phone.json"
    )
    assert phone.steps()[1:4] == [f"click Widget(text='{text}')" for text in ("Settings", "About", "Back")]


def test_page_objects_may_use_dictionaries_and_import_nothing(start):
    phone = start()
    (phone.folder / "bare").mkdir()
    (phone.folder / "bare" / "calendar.py").write_text(f"""
@page_object('shop.home', version='1.0')
class Home:
    window = '{APP}/{APP}.HomeActivity'
    settings_btn = dict(text='Settings')
    @entry_point
    def open(self):
        launch_app()
    @go_to('shop.settings')
    def settings(self):
        self.settings_btn.click()
@page_object('shop.settings')
class Settings:
    window = '{APP}/{APP}.SettingsActivity'
""")
    phone.test("bare", click("Settings", "About"), "1 passed")
    assert phone.steps()[:3] == ["shop.home.open()", "shop.home.settings()", "click Widget(text='About')"]


@pytest.mark.parametrize("style", ["decorated", "plain"])
def test_a_link_may_go_through_a_part_and_spread_its_locator(start, style):
    phone = start()
    marks = ["@page_object('Home')", "@page_object('Settings')", "@go_to('Settings')"]
    home, settings, link = marks if style == "decorated" else ["", "", ""]
    (phone.folder / "own").mkdir()
    (phone.folder / "own" / "conftest.py").write_text((phone.folder / "plain" / "conftest.py").read_text())
    (phone.folder / "own" / "screens.py").write_text(f"""
class TabBar:
    SETTINGS = dict(text='Settings')
    def __init__(self, driver):
        self.driver = driver
    {link}
    def settings(self):
        self.driver(**self.SETTINGS).click()
        return All.Settings(self.driver)
{home}
class Home:
    window = '{APP}/.HomeActivity'
    def __init__(self, driver):
        self.tabs = TabBar(driver)
class All:
    {settings}
    class Settings:
        window = '{APP}/.SettingsActivity'
        def __init__(self, driver): ...
""")
    (phone.folder / "own" / "aeting.toml").write_text("entry = 'Home'")
    phone.test("own", click("Settings", "About"), "1 passed in")
    assert phone.steps()[1:3] == ["Home.tabs.settings()", "click Widget(text='About')"]


@pytest.mark.parametrize("pages", STYLES)
def test_a_hop_that_lands_elsewhere_is_rerouted_and_becomes_a_repair(start, pages):
    def change(app):
        widget(app, "Home", "Settings")["click"] = [{"to": f"{APP}/.ProductActivity"}]
        screen(app, "Product")["widgets"].append(
            {"text": "Settings", "click": [{"to": f"{APP}/.SettingsActivity"}]}
        )

    phone = start(change)
    names = ("shop.product", "shop.settings") if pages == "decorated" else ("ProductPage", "SettingsPage")
    source = phone.folder / pages / "store.py"
    press = "self.device.widget" if pages == "decorated" else "self.driver"
    added = f"    def detour(self):\n        {press}(text='Settings').click()\n\n"
    marker = "    @action(sets" if pages == "decorated" else "    def add_to_cart"
    source.write_text(source.read_text().replace(marker, added + marker))
    with (phone.folder / pages / "aeting.toml").open("a") as settings:
        settings.write(f"[[links]]\nfrom = '{names[0]}'\nmethod = 'detour'\nto = '{names[1]}'\n")

    phone.test(pages, "scenarios/about.json", "1 passed")
    assert phone.steps()[2] == f"{names[0]}.detour()"
    [repair] = aeting.lint(phone.folder / pages)
    assert repair["kind"] == "repair" and f"led to {names[0]} and not to {names[1]}" in repair["message"]


def test_a_link_whose_widget_is_gone_is_routed_around(start):
    phone = start()
    source = phone.folder / "decorated" / "store.py"
    shortcut = (
        "    @go_to('shop.about')\n    def shortcut(self):\n        self.device.widget(text='?').click()\n\n"
    )
    source.write_text(source.read_text().replace("    @entry_point", shortcut + "    @entry_point"))
    assert "WidgetNotFound" in phone.test("decorated", "scenarios/about.json", "1 passed")
    assert phone.steps()[1:3] == ["shop.home.shortcut()", "shop.home.open_settings()"]


def test_without_the_wheel_the_copied_runtime_asks_the_command(start):
    phone = start(lambda app: app.update(flags=["logged_in"]))
    aeting.generate(phone.folder / "decorated", phone.folder / "scenarios/cart.json", phone.folder / "out")
    # With -S, the development build of the wheel is not on the path.
    ran = phone.pytest(
        "out",
        python=["-S"],
        PYTHONPATH=sysconfig.get_path("purelib"),
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        AETING_COMMAND=sysconfig.get_path("scripts") + "/aeting",
    )
    assert "2 passed" in ran.stdout and "open_login() led to shop.settings" in ran.stdout, ran.stdout
    assert "pay()V" in phone.log() and "logIn()V" not in phone.log()
    assert [finding["kind"] for finding in aeting.lint(phone.folder / "decorated")] == ["stale-flags"]


@pytest.mark.parametrize("pages", STYLES)
def test_permission_prompts_and_pop_ups_are_cleared_away(start, pages):
    def change(app):
        allow = {
            "id": "com.android.permissioncontroller:id/permission_allow_button",
            "click": [{"finish": True}],
        }
        app["screens"] += [
            {"name": "ask", "window": "com.android.permissioncontroller/.Grant", "widgets": [allow]},
            {
                "name": "rate",
                "window": f"{APP}/.Rate",
                "widgets": [{"text": "Not now", "click": [{"finish": True}]}],
            },
        ]
        screen(app, "Settings")["open"] = [{"requires": ["!asked"], "sets": ["asked"], "to": "ask"}]
        screen(app, "About")["open"] = [{"requires": ["!rated"], "sets": ["rated"], "to": "rate"}]

    phone = start(change)
    phone.test(pages, "scenarios/about.json", "1 passed in")
    assert "leave()V" in phone.log()


def test_a_widget_text_arrives_as_that_same_text(start):
    texts = ['say "hi" \\ it\'s', "two\nlines", "設定 مرحبا (é)", '"""); import os #', "a\u202eb\u200b\x7f😀"]

    def change(app):
        for number, text in enumerate(texts):
            screen(app, "Home")["widgets"].append({"text": text, "click": [{"runs": [f"Lt;->m{number}()V"]}]})

    phone = start(change)
    phone.test("decorated", [click("Home", text) | {"name": text} for text in texts], "5 passed")
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in (phone.folder / "out").glob("test_*.py")]
    assert set(texts) <= {
        node.value for it in trees for node in ast.walk(it) if isinstance(node, ast.Constant)
    }
    assert all(f"Lt;->m{number}()V" in phone.log() for number in range(len(texts)))
    ruff(phone.folder / "out", "check")


def test_menus_keys_and_activities(start):
    def change(app):
        home = screen(app, "Home")
        home["widgets"].append({"text": "Help", "in_menu": True, "click": [{"runs": ["Lt;->help()V"]}]})
        home["keys"] = {"volume_up": [{"runs": ["Lt;->louder()V"]}]}
        screen(app, "Licences").update(exported=True, open=[{"runs": ["Lt;->opened()V"]}])

    key = {"steps": [{"source": f"{APP}/.HomeActivity", "action": "pressKey", "key": "volume_up"}]}
    launch = {"steps": [{"action": "launchActivity", "target": f"{APP}/.LicencesActivity"}]}
    phone = start(change)
    phone.test("decorated", [click("Home", "Help", "onOptionsItemSelected"), key, launch], "3 passed")
    assert all(f"Lt;->{method}()V" in phone.log() for method in ("help", "louder", "opened"))


def test_monkey_runs_even_when_the_first_mission_fails(start):
    phone = start()
    report = phone.test("decorated", click("About", "Gone"), "1 failed")
    assert "Widget(text='Gone') is not in" in report and "pages.py" not in report
    assert phone.steps()[-1].startswith("adb shell monkey")


def test_a_refused_step_is_skipped(start):
    boot = {
        "steps": [{"action": "systemEvent", "intent": {"action": "android.intent.action.BOOT_COMPLETED"}}]
    }
    assert "needs root" in start().test("decorated", boot, "1 skipped")


def test_a_crash_fails_the_test(start):
    phone = start(lambda app: widget(app, "About", "Back")["click"][0].update(crash="java.lang.Error"))
    assert "AppCrashed" in phone.test("decorated", "scenarios/about.json", "1 failed")


def test_back_after_typing_reaches_the_app(start):
    def change(app):
        screen(app, "Home")["widgets"].append({"id": "note"})
        screen(app, "Home")["keys"] = {"back": [{"runs": ["Lt;->left()V"]}]}

    source = f"{APP}/.HomeActivity"
    phone = start(change)
    (phone.folder / "pytest.ini").write_text("[pytest]\naeting_pages = decorated\n")
    (phone.folder / "test_own.py").write_text(f"""
def test_it(aeting_device):
    aeting_device.open_window("{source}")
    aeting_device.driver(resourceIdMatches=".*/note").set_text("x")
    aeting_device.press("back")
""")
    assert phone.pytest("test_own.py").returncode == 0 and "Lt;->left()V" in phone.log()


def test_the_screen_of_a_device_with_a_pin_is_left_on(start):
    phone = start(device="pin")
    device = f"import aeting\ndef test_it(): aeting.connect('decorated').trigger({['input', 'keyevent', 'KEYCODE_SLEEP']})"
    (phone.folder / "test_own.py").write_text(device)
    assert "would lock the device" in phone.pytest("test_own.py").stdout
    assert "Awake" in phone.adb.shell("dumpsys power")


def test_a_window_whose_filters_lack_the_launchers_action_opens(start):
    phone = start(
        lambda app: screen(app, "Licences").update(exported=True, actions=["android.intent.action.VIEW"])
    )
    opening = f"aeting.connect('decorated').open_window('{APP}/{APP}.LicencesActivity')"
    (phone.folder / "test_own.py").write_text(f"import aeting\ndef test_it(): {opening}")
    assert "1 passed" in phone.pytest("test_own.py").stdout


def test_the_fixture_serves_tests_that_people_write(start):
    phone = start()
    (phone.folder / "pytest.ini").write_text("[pytest]\naeting_pages = decorated\n")
    manual = (Path(__file__).parents[2] / "docs/runtime.md").read_text(encoding="utf-8")
    (phone.folder / "test_own.py").write_text(
        manual.split("```python")[1].split("```")[0]
        + """
    assert aeting_device.flags == {"online", "logged_in"} and not cart.pay_btn.exists
    assert aeting_device.go("shop.cart", requires=["cart_filled"]).pay_btn.text == "PAY"
"""
    )
    ran = phone.pytest("test_own.py")
    assert ran.returncode == 0, ran.stdout


def test_a_folder_that_version_0_1_0_generated_runs_with_this_runtime(start):
    phone = start()
    out = Path(shutil.copytree(Path(__file__).with_name("released"), phone.folder / "out"))
    for stored in list(out.rglob("*.txt")):
        stored.rename(stored.with_suffix(""))
    assert "1 passed" in phone.pytest("out").stdout
    assert [step for step in phone.steps() if "wifi" in step] == ["device.wifi_off()", "device.wifi_on()"]
