"""Showing what a failed visible assert compared, without showing anything of a hidden test.

An answer can keep the inputs of one test and return them to the next. So values count only from a
kernel that no hidden test has reached. If one had, the notebook runs again as it was released.
"""

import dataclasses
from collections.abc import Callable

from grader.execution.job import FATAL, Job, Run, Step, StepResult
from grader.kit.diagnosis import Diagnosis

MOST_VALUES = 4
LONGEST = 200


def hides_something(job: Job) -> bool:
    return any(step.released is not None for step in job.steps)


def explained_while_clean(job: Job) -> Job:
    hiding = (index for index, step in enumerate(job.steps) if step.released is not None)
    first = next(hiding, len(job.steps))
    clean = (dataclasses.replace(step, explains=True) for step in job.steps[:first])
    return dataclasses.replace(job, steps=(*clean, *job.steps[first:]))


def as_released(job: Job) -> Job:
    steps = (
        Step(_visible(step), step.role, step.question, step.defines, step.fallback, explains=True)
        for step in job.steps
    )
    return dataclasses.replace(job, steps=tuple(steps))


def with_values(job: Job, run: Run, rehearse: Callable[[Job], Run]) -> Run:
    """The run, in which a failure has values only if they are safe to show."""
    failed = list(map(visible_failure, job.steps, run.results))
    doubtful = [i for i, line in enumerate(failed) if line and not job.steps[i].explains]
    clean = {i: run.results[i] for i, line in enumerate(failed) if line and i not in doubtful}
    if doubtful:
        steps, again = rehearsed(job, run, doubtful[-1], rehearse)
        clean |= {i: again[i] for i in doubtful if visible_failure(steps[i], again[i]) == failed[i]}
    results = [_with(result, clean.get(index)) for index, result in enumerate(run.results)]
    tidied = run.tidied and [_with(result, None) for result in run.tidied]
    return dataclasses.replace(run, results=results, tidied=tidied)


def rehearsed(
    job: Job, run: Run, last: int, rehearse: Callable[[Job], Run]
) -> tuple[tuple[Step, ...], list[StepResult]]:
    """The steps up to `last` as they were released, and how they end."""
    rehearsal = as_released(job)
    steps = tuple(
        Step(step.fallback, step.role) if result.ending in FATAL else step
        for step, result in zip(rehearsal.steps[: last + 1], run.results, strict=False)
    )
    return steps, rehearse(dataclasses.replace(rehearsal, steps=steps)).results


def visible_failure(step: Step, result: StepResult) -> str:
    """The line of a test that failed with no message of the instructor's, if students see it."""
    failure = result.failure
    if step.role != "test" or not failure or failure.diagnosis or failure.student_step >= 0:
        return ""
    lines = step.source.split("\n")
    if failure.kind != "AssertionError" or not 0 < failure.own_line <= len(lines):
        return ""
    line = lines[failure.own_line - 1].strip()
    return line if line in map(str.strip, _visible(step).split("\n")) else ""


def failed_check(line: str, compared: tuple[tuple[str, str], ...]) -> Diagnosis:
    parts = [f"`{text}` is `{value}`" for text, value in compared if text]
    said = "".join(value for text, value in compared if not text)
    where = f", where {', '.join(parts)}" if parts else ""
    return Diagnosis(f"This check failed: `{line}`{where}", hint=said)


def _visible(step: Step) -> str:
    return step.source if step.released is None else step.released


def _with(result: StepResult, clean: StepResult | None) -> StepResult:
    if result.failure is None:
        return result
    compared: tuple[tuple[str, str], ...] = ()
    if clean and clean.failure:
        # A library's assertion, such as assertEqual, puts the values into its own message.
        said = " ".join(clean.failure.text.split())[: 2 * LONGEST]
        parts = clean.failure.compared[:MOST_VALUES]
        compared = (("", said),) if said else tuple((t[:LONGEST], v[:LONGEST]) for t, v in parts)
    failure = dataclasses.replace(result.failure, compared=compared)
    return dataclasses.replace(result, failure=failure)
