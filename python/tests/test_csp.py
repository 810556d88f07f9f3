"""The checker, from Python."""

import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from aeting import csp

MODELS = Path(__file__).parents[2] / "models"
SCRIPT = """
N = 3
channel a, b, up
channel c : {0..N-1}
Spec = a -> b -> Spec
Count(n) = up -> Count(n + 1)
assert Spec :[deadlock free]
assert Spec [T= a -> a -> STOP
"""


@pytest.fixture
def session():
    return csp.Session.from_source(SCRIPT)


@pytest.mark.parametrize("case", csp.cases(MODELS / "philosophers.csp", define={"N": 3}), ids=str)
def test_a_scripts_assertions_run_as_tests(case):
    case.run()


def test_a_failing_case_explains_itself_unless_a_baseline_expects_it(tmp_path):
    (tmp_path / "model.csp").write_text(SCRIPT)
    (failing,) = csp.cases(tmp_path, pattern="[T=")
    with pytest.raises(AssertionError, match="trace: <a>"):
        failing.run()
    known = tmp_path / "known.json"
    known.write_text('{"version": 1, "scripts": {"model.csp": {"Spec [T= a -> a -> STOP": "failed"}}}')
    csp.cases(tmp_path, baseline=known)[1].run()


def test_a_missing_script_is_a_failing_case_and_an_empty_selection_is_an_error(tmp_path):
    (case,) = csp.cases(tmp_path / "absent.csp")
    with pytest.raises(AssertionError, match="absent.csp"):
        case.run()
    with pytest.raises(ValueError, match="no assertion matches"):
        csp.cases(MODELS, pattern="Nobody")


def test_expressions_are_evaluated(session):
    assert session.evaluate("{| c |}") == "{c.0, c.1, c.2}"
    assert session.type_of("Count") == "(Int) -> Proc"
    assert (
        csp.Session.from_source("N = 1\nOn = false", define={"N": 5, "On": True}).evaluate("(N, On)")
        == "(5, true)"
    )


def test_assertions_are_checked_by_index_or_as_text(session):
    assert session.assertions[0] == "Spec :[deadlock free]"
    assert session.check(0) and session.check("Spec [T= a -> STOP", threads=1, reduce="none")
    outcome = session.check(1)
    (counterexample,) = outcome.counterexamples
    assert not outcome and "Spec allows {b}" in str(outcome)
    assert (counterexample.kind, counterexample.trace, counterexample.event) == ("trace", ["a"], "a")


def test_an_undecided_check_is_neither_true_nor_false(session):
    outcome = session.check("Count(0) :[deadlock free]", max_states=1000)
    assert outcome.verdict == "undecided" and "1,000 states" in outcome.reason
    with pytest.raises(csp.Undecided):
        bool(outcome)
    assert session.check(0)


def test_mistakes_raise(session):
    for mistake in ["Nobody [T= STOP", "c.7 -> STOP :[deadlock free]"]:
        with pytest.raises(csp.ScriptError):
            session.check(mistake)
    with pytest.raises(IndexError):
        session.check(2)
    with pytest.raises(TypeError, match="time_out"):
        session.check(0, time_out=3)
    with pytest.raises(ValueError, match="max_memory"):
        session.check(0, max_memory="plenty")


def test_a_process_is_walked(session):
    start = session.process("Spec")
    [(first, middle)] = start.transitions()
    [(second, end)] = middle.transitions()
    assert (first, second, end.name) == ("a", "b", "Spec")
    assert {start, middle, end} == {start, middle} and start != middle
    graph = session.graph("Spec")
    assert (graph.states, graph.transitions) == (["Spec", None], [(0, "a", 1), (1, "b", 0)])
    assert graph.to_aut().startswith("des (0, 2, 2)")


def test_threads_share_a_session(session):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(session.evaluate, [f"N * {n}" for n in range(20)])) == [
            str(3 * n) for n in range(20)
        ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_a_check_and_the_session_goes_on():
    program = f"""
import signal
from aeting import csp
signal.signal(signal.SIGINT, signal.default_int_handler)
session = csp.Session.from_source({SCRIPT!r})
try:
    print("ready", flush=True)
    session.check("Count(0) :[deadlock free]")
except KeyboardInterrupt:
    print(session.check(0).verdict)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=20)[0] == "passed\n"


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch, capsys):
    shutil.copytree(MODELS, tmp_path / "models")
    (tmp_path / "specs").mkdir()
    shutil.copy(MODELS / "philosophers.csp", tmp_path / "specs")
    monkeypatch.chdir(tmp_path)
    page = (MODELS.parent / "docs/library.md").read_text(encoding="utf-8")
    session, suite = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(session, {})
    assert "Philosopher(0) [T= Table: Failed" in capsys.readouterr().out
    (tmp_path / "test_specs.py").write_text(suite)
    assert (
        subprocess.run([sys.executable, "-m", "pytest", "-q", "test_specs.py"], check=False).returncode == 0
    )
