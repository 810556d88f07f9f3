"""Routes from Python, and the commands that the wheel brings."""

import _thread
import re
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import aeting

SCRIPTS = Path(sysconfig.get_path("scripts"))


def ring(size):
    return aeting.Router({f"p{page}-p{(page + 1) % size}": "next" for page in range(size)})


def test_a_route_is_a_list_of_calls(shop):
    router = aeting.Router(shop / "decorated")
    route = router.route("shop.home", "shop.cart")
    assert [call.method for call in route] == ["open_login", "log_in", "open_cart"]
    assert (route[1].page, route[1].target, repr(route[1])) == (
        "shop.login",
        "shop.home",
        'shop.login.log_in("ada")',
    )
    assert route[0].to_dict() == {"page": "shop.home", "method": "open_login", "target": "shop.login"}
    assert router.route("shop.home", "shop.cart", given=["logged_in"]) == route[2:]
    assert router.route(None, "shop.home")[0].method == "open"
    assert router.route("shop.home", "shop.home") == []
    assert router.route("shop.home", "shop.cart", avoid=["shop.login"]) is None
    assert router.gap("shop.home", "shop.cart", avoid=["shop.login"])["avoided"]
    assert len(router.alternatives("shop.login", "shop.home", 5)) == 2
    assert router.tour().uncovered == []
    assert aeting.Router(router.links()).route("shop.home", "shop.cart") == route


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: ring(3).route("p0", "p11"), ValueError, "did you mean `p1`"),
        (lambda: ring(3).route("p0", "p1", avoids=[]), TypeError, "avoids"),
        (lambda: ring(3).route("p0", "p1", given=[1]), TypeError, "int"),
        (lambda: aeting.Router({"ab": "m"}), ValueError, "has no `-`"),
        (lambda: aeting.Router("missing.json"), FileNotFoundError, "missing.json"),
    ],
)
def test_bad_input_raises(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()


def test_threads_share_a_router():
    router = ring(100)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda goal: len(router.route("p0", f"p{goal}")), range(100))) == list(
            range(100)
        )


def test_a_query_releases_the_gil():
    router, go, turns = ring(20_000), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and turns.append("other"))
    interval = sys.getswitchinterval()
    # With no forced switches, the other thread runs only when this one lets go.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(router.route("p0", "p19999") and turns for _ in range(50))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_wheel_brings_both_commands(shop):
    model = shop / "model.csp"
    words = ["model", shop / "decorated", "--from", "shop.home", "--to", "shop.cart", "--out", model]
    subprocess.run([SCRIPTS / "aeting", *words], check=True)
    checked = subprocess.run([SCRIPTS / "aeting-check", model], capture_output=True, text=True, check=False)
    assert checked.returncode == 1 and "trans.shop_login.shop_home" in checked.stdout


def test_the_generator_knows_every_name_that_a_page_could_clash_with(shop):
    names = [name for name in dir(aeting.Device) if not name.startswith("_")] + ["driver"]
    page = (
        "@page_object('{0}.x')\nclass P{0}:\n    window = 'a/.A'\n    @entry_point\n    def open(self): ...\n"
    )
    (shop / "clash.py").write_text("".join(map(page.format, names)))
    (shop / "key.json").write_text('{"steps": [{"source": "a/.A", "action": "pressKey", "key": "back"}]}')
    aeting.generate(shop / "clash.py", shop / "key.json", shop / "out")
    tests = "".join(file.read_text() for file in (shop / "out").glob("test_*.py"))
    assert sorted(re.findall(r'device\.page\("(\w+)\.x"\)', tests)) == sorted(names)


def test_the_example_of_the_manual_runs(monkeypatch, capsys):
    monkeypatch.chdir(Path(__file__).parents[2])
    exec(Path("docs/python.md").read_text(encoding="utf-8").split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out == "shop.home open_cart shop.cart\n"


def test_every_public_name_can_be_imported():
    assert all(getattr(aeting, name) for name in [*aeting.__all__, "csp"])


@pytest.mark.parametrize("given", ["logged_in", ["logged_in"], {"logged_in", "online"}])
def test_a_condition_is_a_name_or_several(shop, given):
    assert len(aeting.Router(shop / "decorated").route("shop.home", "shop.cart", given=given)) == 1


@pytest.mark.parametrize("task", ["route", "lint"])
def test_a_long_search_heeds_limits_and_ctrl_c(task, endless_form):
    form = aeting.Router(endless_form)

    def search(**limits):
        return (
            form.route("form", "done", **limits) if task == "route" else aeting.lint(endless_form, **limits)
        )

    for limits, reason in [
        ({"timeout": 0.1}, "time"),
        ({"max_states": 20}, "20"),
        ({"max_memory": "1M"}, "memory"),
    ]:
        with pytest.raises(RuntimeError, match=f"reached the .*{reason}"):
            search(**limits)
    # A job that a shell starts in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, _thread.interrupt_main).start()
        search(max_states="1000G")
