"""Acts on the app for `aeting explore`, through the runtime that generated tests use.

Requests come on standard input and answers go to standard output, a JSON value a line. Each answer has the window and
the view hierarchy once the screen is still, and comes with the secrets that the runtime knows of.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from ast import literal_eval
from contextlib import suppress
from pathlib import Path
from typing import Any

# The first argument is the folder with the runtime and the description of an empty suite.
sys.path.insert(0, sys.argv[1])

from aeting import AppCrashed, Lost, Suite, Unavailable, WidgetNotFound, redaction

TIMEOUT = float(os.environ.get("AETING_TIMEOUT", "10"))

# The seconds between two looks at the screen.
PAUSE = TIMEOUT / 30

# The most looks at a screen that keeps changing or is loading.
LOOKS = 20

# A web view has no children until some time after it was first asked for them.
BUSY = re.compile(r'ProgressBar|class="android.webkit.WebView"[^>]*/>')


def is_loading(hierarchy: str) -> bool:
    return bool(BUSY.search(hierarchy)) or 'clickable="true"' not in hierarchy


class Driver:
    def __init__(self, folder: Path) -> None:
        self.device = Suite.read(folder / "suite.json").connect()
        # The screens that seemed to be loading, and were waited for in vain.
        self.lasting: set[str] = set()

    def act(self, request: dict[str, Any]) -> None:
        if "launch" in request:
            self.device._shell.launch(request["launch"], request["intent"])
        elif "key" in request:
            self.device.press(request["key"])
        elif "env" in request:
            self.device.widget(**request["widget"]).set_text(os.environ[request["env"]])
        elif "widget" in request:
            method = getattr(self.device.widget(**request["widget"]), request["method"])
            method(*literal_eval(f"[{request['arguments']}]"))

    def look(self) -> dict[str, str]:
        """The screen, once two looks in a row agree in all but the digits of their texts."""
        screen, earlier = self.device._screen, None
        for _ in range(LOOKS):
            window, hierarchy = screen.window(), screen.backend.hierarchy()
            if ":id/aerr_" in hierarchy:
                # The crash itself is read from the log.
                with suppress(AppCrashed):
                    screen.check_alive()
            shape = re.sub(r'(text|content-desc)="[^"]*\d[^"]*"', "", hierarchy)
            if window and shape == earlier and (shape in self.lasting or not is_loading(shape)):
                break
            earlier = shape
            time.sleep(PAUSE)
        else:
            self.lasting.add(shape)
        return {"window": window or "", "hierarchy": hierarchy}

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        is_done = True
        try:
            self.act(request)
        except (AppCrashed, Lost, Unavailable, WidgetNotFound):
            is_done = False
        except Exception as error:
            # The driver has errors of its own for a widget that went away just as it was used.
            if "NotFound" not in type(error).__name__:
                raise
            is_done = False
        return {"is_done": is_done, **self.look()}


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(2, 1)
    redaction.protect(sys.argv[2:])
    # A widget was showing just before it is used, so one that is missing is not waited for long.
    os.environ["AETING_TIMEOUT"] = str(TIMEOUT / 4)
    driver = Driver(Path(sys.argv[1]))
    for line in sys.stdin.buffer:
        answer = [driver.answer(json.loads(line)), redaction.spellings()]
        print(json.dumps(answer, ensure_ascii=False), file=answers, flush=True)


if __name__ == "__main__":
    main()
