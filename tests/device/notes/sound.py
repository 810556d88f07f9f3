"""Tests under which the app works."""

import os

import pytest


def test_open(phone):
    phone.open("Home")


def test_sign_in(phone):
    phone.open("Home")
    phone.tap(0)


def test_unplug(phone):
    phone.step("dumpsys", "battery", "reset")
    phone.step("dumpsys", "battery", "unplug")


def test_protected_broadcast(phone):
    said = phone.step("am", "broadcast", "-a", "android.intent.action.ACTION_POWER_DISCONNECTED")
    if "Permission Denial" in said:
        pytest.skip("needs root")


@pytest.mark.parametrize("text", ["'; pm clear org.notes; echo '$(reboot) <b>"])
def test_odd_name(phone, text):
    phone.shell(
        "log", "-t", "AETing", "monkey {AETING_MONKEY_SEED} {AETING_MONKEY_EVENTS}".format_map(os.environ)
    )
