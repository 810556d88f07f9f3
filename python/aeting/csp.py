"""The CSPm checker: load a script, evaluate expressions, check assertions and walk processes.

To run the assertions of a folder of scripts under pytest:

    @pytest.mark.parametrize("case", csp.cases("models"), ids=str)
    def test_assertion(case):
        case.run()
"""

from ._native import Case, Counterexample, Graph, Outcome, ScriptError, Session, State, Undecided, cases

__all__ = [
    "Case",
    "Counterexample",
    "Graph",
    "Outcome",
    "ScriptError",
    "Session",
    "State",
    "Undecided",
    "cases",
]
