"""Time `grader grade` beside unconfigured `nbgrader autograde`, on a PyTorch course.

    make course-environment
    python -m benchmarks.own_environment [--students 25] [--keep DIR]

Both run the masters' kernel, which is an environment of the course's own. Run it on an idle
machine. It exits 1 if the two disagree on a mark.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import CORES, run, say, scores
from grader.execution.sandbox.choice import available_sandbox
from grader.gradebook.results import load_results
from tests.courses import make_course, submit
from tests.environments import courses
from tests.kernels import LAUNCH, install_kernel, use_kernel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=25)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the courses here")
    options = parser.parse_args()
    python = courses.ENVIRONMENT / "bin/python"
    if not python.exists():
        sys.exit("The course's environment is missing: run `make course-environment`.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        install_kernel(folder / "jupyter", "course", [python, *LAUNCH])
        os.environ["JUPYTER_PATH"] = str(folder / "jupyter")
        sys.exit(not compare(folder, options.students))


def compare(folder: Path, students: int) -> bool:
    course = use_kernel(make_course(folder / "ours", courses.pytorch_cells()), "course")
    for number in range(students):
        submit(course, f"sample-{number:04}", sample_answers(number))
    theirs = folder / "stock"
    for part in ("source", "submitted"):
        shutil.copytree(course.root / part, theirs / part)
    run(theirs, "nbgrader", "generate_assignment", "tiny")
    stock = run(theirs, "nbgrader", "autograde", "tiny")
    ours = run(course.root, "grader", "grade", "tiny")

    same = scores(course.root) == scores(theirs)
    flags = sum(len(result.flags) for result in load_results(course, "tiny"))
    say(
        f"PyTorch, {students} students, {CORES} cores, sandbox {available_sandbox()}: "
        f"stock {stock.seconds:.1f} s, grader {ours.seconds:.1f} s, "
        f"{stock.seconds / ours.seconds:.1f} times the rate; "
        f"{'the same' if same else 'DIFFERENT'} marks, {flags} flags"
    )
    return same


def sample_answers(number: int) -> dict[str, str]:
    """Seven in ten are right, two wrong and one blank; no two notebooks are alike."""
    draw = random.Random(number)
    kinds = [courses.PYTORCH_RIGHT, courses.PYTORCH_WRONG, {}]
    chosen = {name: draw.choices(kinds, [7, 2, 1])[0] for name in courses.PYTORCH_RIGHT}
    return {name: f"# {number}\n{kind[name]}" for name, kind in chosen.items() if kind}


if __name__ == "__main__":
    main()
