"""What the real uiautomator2 client sees of the simulated device."""

from xml.etree import ElementTree

import pytest
import uiautomator2


def test_screens_follow_the_state():
    device = uiautomator2.connect()
    device.app_start("org.notes", stop=True)
    device(text="Edit").click()
    assert device.app_current()["activity"] == "org.notes.Home"

    device(resourceId="org.notes:id/sign_in").click()
    assert not device(textMatches="(?i)sign\\ IN").exists
    device.xpath('//*[@text="Edit"]').click()
    assert device.app_current()["activity"] == "org.notes.Editor"

    device(className="android.widget.EditText").set_text("a 'note'\n")
    texts = [node.get("text") for node in ElementTree.fromstring(device.dump_hierarchy()).iter("node")]
    assert texts[-1] == 'Save <"é">'
    assert device(resourceIdMatches=".*/body").get_text() == "a 'note'\n"
    device(textStartsWith="Save").long_click()
    # The first press only closes the keyboard.
    device.press("back")
    assert not device(text="Edit").exists
    device.press("back")
    assert device(text="Edit").count == 1
    with pytest.raises(uiautomator2.UiObjectNotFoundError):
        device(text="Sign in").click()
