"""From two builds of a tiny app to tests."""

import os
import shutil
import signal
import subprocess
import zipfile

import pytest

import aeting

MANIFEST = """<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.tiny">
<application><activity android:name=".Main"><intent-filter><action android:name="android.intent.action.MAIN"/>
<category android:name="android.intent.category.LAUNCHER"/></intent-filter></activity></application></manifest>"""
CODE = """.class public Lsample/tiny/Main;
.super Landroid/app/Activity;
.method public onCreate(Landroid/os/Bundle;)V
.locals 1
const-string v0, "TITLE"
invoke-virtual {p0, v0}, Landroid/app/Activity;->setTitle(Ljava/lang/CharSequence;)V
return-void
.end method
"""
CHANGED = "Lsample/tiny/Main;->onCreate(Landroid/os/Bundle;)V"
FRAMEWORK = "/usr/share/android-framework-res/framework-res.apk"


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    if not (shutil.which("smali") and shutil.which("aapt2")) and not os.environ.get("CI"):
        pytest.skip("smali or aapt2 is missing; .ci/setup.d/apk.sh installs them")

    def build(title):
        folder = tmp_path_factory.mktemp(title)
        (folder / "AndroidManifest.xml").write_text(MANIFEST)
        (folder / "main.smali").write_text(CODE.replace("TITLE", title))
        link = f"aapt2 link --manifest AndroidManifest.xml -o app.apk -I {FRAMEWORK}"
        for command in [link, "smali assemble -o classes.dex main.smali"]:
            subprocess.run(command.split(), cwd=folder, check=True)
        with zipfile.ZipFile(folder / "app.apk", "a") as apk:
            apk.write(folder / "classes.dex", "classes.dex")
            apk.writestr("assets/app.js", title)
        return folder / "app.apk"

    return build("old"), build("new")


def test_two_builds_give_changes_scenarios_and_tests(builds, tmp_path):
    changes = aeting.changes(*builds)
    assert (changes["changed"], changes["unanalysed"]) == ([CHANGED], {"assets": ["assets/app.js"]})

    with pytest.warns(UserWarning, match="not analysed: the builds differ in assets"):
        plan = aeting.scenarios(*builds, routes=1)
    assert ([scenario["covers"] for scenario in plan["scenarios"]], plan["unreached"]) == ([[CHANGED]], [])

    summary = aeting.generate_for_changes(*builds, tmp_path)
    assert (summary["to_cover"], summary["unreached"]) == (1, [])
    assert len(list(tmp_path.glob("test_*.py"))) == summary["tests"] > 0
    assert (tmp_path / "pages" / "main_page.py").exists()


def test_bad_input_raises_the_usual_exceptions(builds, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.apk"):
        aeting.changes(builds[0], tmp_path / "missing.apk")
    with pytest.raises(ValueError, match="is not an APK"):
        aeting.changes(builds[0], __file__)
    with pytest.raises(ValueError, match=r"no\.such"):
        aeting.generate_for_changes(*builds, tmp_path, packages=["no.such"])


@pytest.mark.skipif(os.name == "nt", reason="it needs a timer signal")
def test_ctrl_c_stops_generate_before_it_writes(tmp_path, endless_form):
    (tmp_path / "back.json").write_text(
        '{"steps": [{"source": "app/app.Done", "action": "onClick", "widget": {"attributes": {"android:text": "OK"}}}]}'
    )
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            aeting.generate(endless_form, tmp_path / "back.json", tmp_path / "tests")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    assert not (tmp_path / "tests").exists()
