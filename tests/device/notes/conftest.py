"""A driver that needs only pytest, for the tests that `aeting run` is tried on."""

import os
import shlex
import socket

import pytest

ROW_HEIGHT = 200


class Phone:
    def shell(self, *words):
        address = os.environ["ANDROID_ADB_SERVER_HOST"], int(os.environ["ANDROID_ADB_SERVER_PORT"])
        with socket.create_connection(address) as connection, connection.makefile("rb") as answer:
            for request in f"host:transport:{os.environ['ANDROID_SERIAL']}", f"shell:{shlex.join(words)}":
                connection.sendall(b"%04x%s" % (len(request.encode()), request.encode()))
                assert answer.read(4) == b"OKAY"
            return answer.read().decode()

    def step(self, *words):
        self.shell("log", "-t", "AETing", f"aeting:step {shlex.join(words)}")
        return self.shell(*words)

    def open(self, activity):
        self.step("am", "start", "-S", "-n", f"org.notes/.{activity}")

    def tap(self, row):
        self.step("input", "tap", "1", str(row * ROW_HEIGHT))


@pytest.fixture(scope="session")
def phone():
    return Phone()
