"""Tests that go wrong in every way."""

import os
import time


def test_crash(phone):
    phone.open("Lab")
    phone.tap(0)


def test_freeze(phone):
    phone.open("Lab")
    phone.tap(1)


def test_assertion(phone):
    assert phone.shell("echo", "one") == "two"


def test_death():
    os._exit(7)


def test_hang(phone):
    phone.open("Home")
    time.sleep(float(os.environ.get("HANG_SECONDS", "60")))


def test_last(phone):
    phone.step("dumpsys", "battery", "unplug")
