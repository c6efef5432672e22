from grader.assignment.blueprint import load_blueprint
from grader.authoring.audit.giveaways import copies_in, find_giveaways, functions_of
from tests.courses import answer, make_course, test_cell

SOLUTION = """\
def spread(values):
    ### BEGIN SOLUTION
    centred = values - values.mean(axis=0, keepdims=True)
    return nd.sqrt((centred**2).mean(axis=0))
    ### END SOLUTION
"""
HELPERS = """\
def expected(self):
    shifted = self.rows - self.rows.mean(axis=0, keepdims=True)
    assert close(self.result, np.sqrt((shifted**2).mean(axis=0)))

def only_a_part(rows):
    return (rows**2).mean()
"""


def test_a_solution_is_found_under_other_names_and_in_numpy():
    functions = functions_of(HELPERS, "helpers.py")
    assert copies_in(functions, SOLUTION, "spread") == ["helpers.py:1 expected"]


def test_a_hint_may_not_quote_the_solution(tmp_path):
    cells = [
        answer("spread", SOLUTION),
        test_cell("spread-words", "assert spread(1), 'is the mean taken down each column?'"),
        test_cell("spread-code", "assert spread(2), 'try (centred ** 2).mean(axis = 0)'"),
    ]
    (gap,) = find_giveaways(load_blueprint(make_course(tmp_path, cells), "tiny"), {})
    assert gap.startswith('The hint "try (centred') and "solution of spread" in gap
