"""The checker, from Python."""

import json
import pickle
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


VALUES = """
datatype Colour = Red | Mix.{0..2}.Bool
datatype List = Nil | Link.List
channel paint : Colour.{0..1}
channel post : {<1, 2>}.{{3}}
nest(0) = Nil
nest(n) = Link.nest(n - 1)
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("-4000000000", -4000000000),
        ("(1, true, 'x')", (1, True, "x")),
        ("<<1>, <>>", [[1], []]),
        ('"a\\"b"', 'a"b'),
        ("{1..3}", frozenset({1, 2, 3})),
        ("{<1>, <>}", frozenset({(1,), ()})),
        ("{{}, {(1, <2>)}}", frozenset({frozenset(), frozenset({(1, (2,))})})),
        ("(| <1> => <2> |)", {(1,): [2]}),
        ("{(| 1 => <2> |)}", frozenset({frozenset({(1, (2,))})})),
        ("(Int, STOP, head)", (csp.Opaque("Int"), csp.Opaque("STOP"), csp.Opaque("head"))),
    ],
)
def test_values_are_python_values(expression, expected):
    value = csp.Session.from_source(VALUES).value(expression)
    assert value == expected and type(value) is type(expected)


@pytest.mark.parametrize(
    ("text", "head", "fields"),
    [
        ("Red", "Red", ()),
        ("paint", "paint", ()),
        ("paint.Red", "paint", ("Red",)),
        ("paint.Mix.2.true.1", "paint", ("Mix.2.true", 1)),
        ("post.<1, 2>.{3}", "post", ((1, 2), frozenset({3}))),
        ("1.2", None, (1, 2)),
        ("Red.1", None, ("Red", 1)),
    ],
)
def test_a_dotted_value_is_its_text_and_has_a_head_and_fields(text, head, fields):
    value = csp.Session.from_source(VALUES).value(text)
    for copy in [value, pickle.loads(pickle.dumps(value))]:
        assert (copy, copy.head, copy.fields) == (text, head, fields)
    assert value in {text} and json.dumps(value) == json.dumps(text)


def test_a_deep_value_ends_in_text():
    value, depth = csp.Session.from_source(VALUES).value("nest(5000)"), 0
    while isinstance(value, csp.Dotted):
        (value,), depth = value.fields, depth + 1
    assert (depth, value) == (200, csp.Opaque("Link." * 4800 + "Nil"))


def test_events_have_fields_wherever_they_appear():
    session = csp.Session.from_source(VALUES + "P = paint.Mix.2.true.1 -> SKIP")
    [(walked, _)] = session.process("P").transitions()
    (_, drawn, _), (_, tick, _) = session.graph("P").transitions
    refuted = session.check("STOP [T= P").counterexamples[0].event
    for event in [walked, drawn, refuted]:
        match event:
            case csp.Dotted("paint", (csp.Dotted("Mix", (2, True)), 1)):
                pass
            case _:
                pytest.fail(f"{event} has the fields {event.fields}")
    assert (tick, tick.head, tick.fields) == ("✓", "✓", ())


def test_a_counterexample_has_its_components():
    script = """
channel a, b, c
Left = a -> Waiting
Waiting = b -> Left
Right = c -> b -> STOP
System = (Left [| {b, c} |] Right) \\ {a}
"""
    (found,) = csp.Session.from_source(script).check("System :[deadlock free]").counterexamples
    parts = found.components
    left, right = (part for part in parts if not part.operands)
    assert (parts[0].name, parts[0].trace, found.revealed) == ("System", [], ["a"])
    assert (left.name, left.trace, left.state, left.offers) == ("Left", ["a"], "Waiting", ["b"])
    assert (right.name, right.trace, right.state, right.offers) == ("Right", [], "Right", ["c"])
    assert [parts[index] for index in left.waits["b"]] == [right]


def test_assertions_are_checked_by_index_or_as_text(session):
    assert session.assertions[0] == "Spec :[deadlock free]"
    assert session.check(0) and session.check("Spec [T= a -> STOP", threads=1, reduce="none")
    outcome = session.check(1)
    (counterexample,) = outcome.counterexamples
    assert not outcome and "Spec, now b -> Spec, allows {b}" in str(outcome)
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


def test_an_outcome_names_the_symmetric_sets_that_decided_it():
    script = """
    datatype Thread = T1 | T2 | T3
    channel lock, unlock : Thread
    Lock = lock?t -> unlock.t -> Lock
    User(t) = lock.t -> unlock.t -> User(t)
    assert Lock [| Events |] (||| t : Thread @ User(t)) :[deadlock free]
    """
    session = csp.Session.from_source(script)
    assert session.check(0, reduce="symmetry").symmetric_sets == [["T1", "T2", "T3"]]
    assert session.check(0, reduce="none").symmetric_sets == []
