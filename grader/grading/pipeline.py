"""The one grading path: repair, run in the sandbox, score. It knows no gradebook."""

import dataclasses
import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from nbformat import NotebookNode

from grader.assignment import code
from grader.assignment.blueprint import Blueprint
from grader.assignment.form import Form
from grader.course import Course
from grader.errors import GraderError
from grader.execution.fingerprint import code_digest, installed_packages
from grader.execution.job import Environment, ExecutionError, Job, Limits, Role, Run, Step
from grader.execution.pools import open_pool
from grader.gradebook.database import sqlite_file
from grader.grading.autograded import autograded_notebook
from grader.grading.scoring import Scorer
from grader.kit import data
from grader.marks import Flag, Marks
from grader.repair.rebuilding import Piece, rebuild

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_EXCHANGES = ("/usr/local/share/nbgrader/exchange", "/srv/nbgrader/exchange")
AHEAD = 16  # attempts queued for each job, so that one slow attempt leaves no core idle


@dataclass
class Attempt:
    notebooks: dict[str, NotebookNode]
    files: dict[str, bytes] = field(default_factory=dict)
    seed: int = 0
    only: set[str] | None = None  # run the tests of these questions alone
    cell_seconds: float | None = None


class Marker:
    def __init__(
        self,
        course: Course,
        blueprint: Blueprint,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self._blueprint = blueprint
        _require_gradable(blueprint)
        names = (each.name for each in dataclasses.fields(Limits))
        self._limits = Limits(**{name: getattr(course.settings, name) for name in names})
        editable = course.config.Autograde.get("exclude_overwriting", {})
        self._students_may_edit = sorted(editable.get(blueprint.name, []))
        self._environment = _environment(course, blueprint)
        try:
            self._pool = open_pool(self._environment, jobs, scheduler)
        except ExecutionError as error:
            raise GraderError(str(error)) from error
        self.sandbox = self._pool.sandbox
        self._threads = ThreadPoolExecutor(self._pool.width)

    def __enter__(self) -> "Marker":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()
        self._threads.shutdown()

    @cached_property
    def digest(self) -> str:
        """Equal digests give a submission equal marks: the tests, settings and software."""
        settings = [
            dataclasses.asdict(self._limits),
            self._environment.sandbox,
            self._environment.readable,
        ]
        software = [code_digest(["kit", "execution", "grading"]), installed_packages()]
        parts = [self._blueprint.digest, self._students_may_edit, settings, software]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def warm_up(self) -> None:
        try:
            self._pool.warm_up()
        except ExecutionError as error:
            raise GraderError(f"{error}: `grader doctor` says how to mend it.") from error

    def mark(self, attempt: Attempt) -> Marks:
        try:
            return self.mark_and_keep(attempt, keep=False)[0]
        except ExecutionError as error:
            raise GraderError(f"Could not grade {self._blueprint.name}: {error}.") from error

    def mark_all(self, attempts: Iterable[Attempt]) -> Iterator[Marks]:
        """Mark in parallel, and yield in the order given."""
        running: deque[Future[Marks]] = deque()
        for attempt in attempts:
            running.append(self._threads.submit(self.mark, attempt))
            if len(running) >= AHEAD * self._pool.width:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def in_parallel(
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield results as they come, holding no more of them than keeps the pool busy."""
        running: set[Future[Result]] = set()
        for item in items:
            running.add(self._threads.submit(work, item))
            if len(running) >= 2 * self._pool.width:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)

    def mark_and_keep(self, attempt: Attempt, keep: bool = True) -> tuple[Marks, dict[str, bytes]]:
        """The marks, and the files of the attempt's folder in autograded/."""
        edited = {n: attempt.files[n] for n in self._students_may_edit if n in attempt.files}
        files = attempt.files | self._blueprint.files | edited
        kept = dict(files)
        total = Marks()
        for name, form in self._blueprint.notebooks.items():
            # A notebook that was not handed in is graded as the blank that was handed out.
            rebuilt = rebuild(form, attempt.notebooks.get(name, form.release))
            job = self._job(form, rebuilt.pieces, files, attempt)
            run = self._pool.run(job)
            _require_working_setup(rebuilt.pieces, job, run)
            marks, results = Scorer(form, rebuilt.pieces, job).score(run)
            if keep:
                kept[f"{name}.ipynb"] = autograded_notebook(
                    form, rebuilt.pieces, job, results
                ).encode()
            for question in form.questions:
                if name not in attempt.notebooks or _is_left_out(question.name, attempt):
                    for cell in marks.questions[question.key].cells:
                        cell.score = 0.0

            where = f"{name}.ipynb: " if len(self._blueprint.notebooks) > 1 else ""
            flags = [
                *(Flag("repaired", note) for note in rebuilt.notes),
                *rebuilt.flags,
                *marks.flags,
            ]
            total.questions |= marks.questions
            total.notes += [where + note for note in rebuilt.notes + marks.notes]
            total.flags += [Flag(flag.kind, where + flag.text) for flag in flags]
            total.sandbox = marks.sandbox
            total.seconds += marks.seconds
        return total, kept

    def _job(
        self, form: Form, pieces: list[Piece], files: dict[str, bytes], attempt: Attempt
    ) -> Job:
        seconds = attempt.cell_seconds or self._limits.cell_seconds
        room = self._limits.file_mb + (sum(map(len, files.values())) >> 20)
        limits = dataclasses.replace(self._limits, cell_seconds=seconds, file_mb=room)
        steps = tuple(_step(piece, attempt) for piece in pieces)
        return Job(steps, form.provided, files, limits, attempt.seed)


def _is_left_out(question: str, attempt: Attempt) -> bool:
    return attempt.only is not None and question not in attempt.only


def _step(piece: Piece, attempt: Attempt) -> Step:
    slot = piece.slot
    if slot and slot.kind != "answer":
        role: Role = "test" if slot.kind == "test" else "given"
    else:
        role = "answer" if piece.question else "own"
    skipped = (slot and slot.is_demo) or (role == "test" and _is_left_out(piece.question, attempt))
    source = "" if skipped or piece.cell_type != "code" else piece.source
    fallback = code.definitions_only(source) if role == "own" else ""
    defines = tuple(sorted(slot.asks_for)) if slot and slot.name in slot.asks_for else ()
    return Step(source, role, piece.question, defines, fallback)


def _require_working_setup(pieces: list[Piece], job: Job, run: Run) -> None:
    """If the instructor's cells fail before any of the student's has run, a 0 would be ours."""
    ran = [
        each for each in zip(pieces, job.steps, run.results, strict=True) if each[1].source.strip()
    ]
    if any(step.role == "test" and result.ending == "done" for _, step, result in ran):
        return
    for piece, step, result in ran:
        if step.role != "given" or piece.slot is None:
            return
        if result.ending != "done":
            failure = result.failure
            cause = f"{failure.kind}: {failure.text}".splitlines()[0] if failure else result.ending
            cell = piece.slot.name or piece.source.strip().splitlines()[0]
            raise ExecutionError(f"the assignment's own cell {cell!r} failed ({cause})")


def _require_gradable(blueprint: Blueprint) -> None:
    for form in blueprint.notebooks.values():
        language = form.master.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise GraderError(f"{form.name}.ipynb is in {language}, and only Python can be graded.")
    if "grader" in blueprint.imports:
        try:
            data.verify()
        except data.DataError as error:
            raise GraderError(str(error)) from error


def _environment(course: Course, blueprint: Blueprint) -> Environment:
    directory = course.directory
    steps = ("source", "submitted", "autograded", "feedback", "solution")
    hidden = [course.root, *DEFAULT_EXCHANGES, course.config.Exchange.get("root", course.root)]
    hidden += [course.root / getattr(directory, f"{step}_directory") for step in steps]
    hidden += [
        course.root / "answers",
        course.state_dir,
        sqlite_file(directory.db_url) or course.root,
    ]
    readable = tuple(str(course.root / path) for path in course.settings.readable)
    return Environment(
        blueprint.imports, course.settings.sandbox, tuple(map(str, hidden)), readable
    )
