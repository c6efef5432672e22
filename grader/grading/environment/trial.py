"""Trying the master in an environment that is not known to suit it, before any student is."""

from collections.abc import Callable

from grader.assignment.blueprint import Blueprint
from grader.course import Course
from grader.errors import GraderError
from grader.execution.job import Environment, ExecutionError, Failure, Job, Run
from grader.grading.environment.kernels import Kernels
from grader.grading.jobs import Attempt
from grader.grading.pipeline import Pipeline


def try_master(
    course: Course,
    blueprint: Blueprint,
    kernels: Kernels,
    where: Environment,
    run: Callable[[Job], Run],
) -> list[str]:
    """Warnings; or an error, if it fails for want of a module, as every right answer would."""
    if not kernels.missing and all(python.is_ours for python in kernels.pythons.values()):
        return []
    failures: list[Failure] = []

    def run_and_note(job: Job) -> Run:
        done = run(job)
        failures.extend(result.failure for result in done.results if result.failure)
        return done

    solved = {name: form.answered(form.solutions()) for name, form in blueprint.notebooks.items()}
    try:
        pipeline = Pipeline(course, blueprint, where, run_and_note)
        marks, _ = pipeline.mark_and_keep(Attempt(solved), keep=False)
        cells = (cell for question in marks.questions.values() for cell in question.cells)
        short = [c for c in cells if c.message and c.score is not None and c.score < c.max_score]
        fault = f"loses the points of {', '.join(cell.name for cell in short)}" if short else ""
    except (ExecutionError, GraderError) as error:
        fault = f"cannot be graded ({error})"
    if not fault:
        return []
    pythons = ", ".join(sorted({python.command[0] for python in kernels.pythons.values()}))
    wants = [f.text for f in failures if f.kind in ("ModuleNotFoundError", "ImportError")]
    if not wants:
        return [f"Under {pythons} the master itself {fault}: `grader audit` says why."]
    remedy = (
        f"The kernel {kernels.missing[0]!r} is not installed: install it, or name the course's "
        "Python in c.Grader.python."
        if kernels.missing
        else "Install the module there; if it is there, add its folder to c.Grader.readable."
    )
    cause = wants[0].partition("\n")[0]
    raise GraderError(f"Nothing was graded: under {pythons} the master fails ({cause}). {remedy}")
