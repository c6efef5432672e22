"""A tiny assignment that is marked by a key, in two steps."""

from grader.assignment.keys import keys_dir
from tests.courses import answer, make_course, test_cell

NUMBERS = range(7100, 7300)
INPUTS = " ".join(map(str, NUMBERS))
KEY = "".join(f"{('fizz', 'plain', 'plain')[n % 3]}\n" for n in NUMBERS)
SOLUTION = "return 'plain' if n % 3 else 'fizz'"
STEP = """\
assert kind(3) == "fizz", f"3 gives {{kind(3)}}"
### BEGIN HIDDEN TESTS
def probe(random, inputs="numbers.txt", key="kinds.txt", agree={}, max_bytes=2000, hint="more?"):
    return [kind(int(word)) for word in inputs.read().split()]
### END HIDDEN TESTS"""


def work(body, above=""):
    return {"kind": f"{above}\ndef kind(n):\n    {body}"}


def wrong_on(count):
    return work(f"return 'x' if 7100 <= n < {7100 + count} else 'plain' if n % 3 else 'fizz'")


def keyed_course(root, steps=(0.7, 0.9)):
    solution = f"def kind(n):\n    ### BEGIN SOLUTION\n    {SOLUTION}\n    ### END SOLUTION"
    tests = [test_cell(f"kind-{n}", STEP.format(step)) for n, step in enumerate(steps)]
    course = make_course(root, [answer("kind", solution), *tests])
    keys_dir(root, "tiny").mkdir(parents=True)
    (keys_dir(root, "tiny") / "numbers.txt").write_text(INPUTS)
    (keys_dir(root, "tiny") / "kinds.txt").write_text(KEY)
    return course
