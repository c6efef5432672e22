import pytest

from grader.reporting.report.similarity import similar_pairs
from tests.reporting.synthetic import question, random_function, student, written

ORIGINAL = '''
def norm(arrays):
    """The norm of all arrays."""
    pieces = []
    for index in range(len(arrays)):
        flat = arrays[index].asnumpy().ravel().tolist()
        while flat:
            pieces.append(abs(flat.pop()) ** 2)
    pieces.sort(reverse=True)
    return math.exp(0.5 * math.log(math.fsum(pieces))) if any(pieces) else 0.0
'''
DISGUISED = """
def norm(xs: list) -> float:
    # my own work
    import math
    acc = [ ]
    for i in range(len(xs)):  # each one

        v = (xs[i].asnumpy()
             .ravel().tolist())
        while v: acc.append(abs(v.pop())**2)
    print("nearly there")
    acc.sort(reverse = True)
    return math.exp(.5 * math.log(math.fsum(acc))) if any(acc) else 0.0
"""


def pairs_among(answers, size, given=()):
    answers = [*answers, *map(random_function, range(size - len(answers)))]
    results = [student(f"s{n}", question("norm", answer=a)) for n, a in enumerate(answers)]
    return similar_pairs(results, [(source, "code") for source in given])


def names(pairs):
    return [tuple(result.student for result in pair.students) for pair in pairs]


@pytest.mark.parametrize("size", [2, 8, 300])
def test_a_disguised_copy_is_the_only_pair(size):
    assert names(pairs_among([ORIGINAL, DISGUISED], size)) == [("s0", "s1")]


def test_shared_lines_are_marked_and_comments_are_not():
    (pair,) = pairs_among([ORIGINAL, DISGUISED], 8)
    first, second = pair.matches[0].shared_lines()
    assert {5, 6, 8, 10} <= first and {6, 10, 13} <= second
    assert not {1, 3} & first and not {1, 3, 4} & second


def test_a_copy_hidden_in_padding_is_found():
    assert names(pairs_among([ORIGINAL, DISGUISED + random_function(99, 20)], 8)) == [("s0", "s1")]


def test_the_instructors_code_is_discounted():
    assert pairs_among([ORIGINAL, DISGUISED], 8, given=[ORIGINAL]) == []


@pytest.mark.parametrize(
    ("sharing", "size", "pairs"), [(3, 8, 3), (4, 8, 0), (5, 100, 10), (12, 100, 0)]
)
def test_what_many_wrote_is_commonplace(sharing, size, pairs):
    assert len(pairs_among([ORIGINAL] * sharing, size)) == pairs


def test_a_short_answer_is_no_evidence():
    assert pairs_among(["def norm(a):\n    return math.sqrt(sum(x * x for x in a))"] * 2, 8) == []


@pytest.mark.parametrize("damage", ["%time x = 1\n", "def (:\n", "\0", "(" * 500])
def test_code_that_is_not_plain_python_is_compared_too(damage):
    renamed = ORIGINAL.replace("pieces", "p")
    assert names(pairs_among([damage + ORIGINAL, damage + renamed], 8)) == [("s0", "s1")]


def test_written_answers_are_compared_without_the_question_they_quote():
    asked = " ".join(f"asked{n}" for n in range(50))
    copied = " ".join(f"word{n}" for n in range(50))
    answers = [copied, f"I think: {copied.upper()}", f"{asked} yes", f"{asked} no"]
    results = [student(f"s{n}", written(answer)) for n, answer in enumerate(answers)]
    assert names(similar_pairs(results, [(asked, "markdown")])) == [("s0", "s1")]
