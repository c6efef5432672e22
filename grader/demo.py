"""The whole of an instructor's routine, run on a sample class."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.blueprint import load_blueprint
from grader.authoring import sample_download as sample
from grader.authoring.release import release_assignments
from grader.authoring.scaffold import init_course
from grader.course import CONFIG_FILE, Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.results import load_results
from grader.gradebook.stored import FileFormat
from grader.grading.batch import grade_assignment
from grader.intake.collect import collect
from grader.marks import StudentResult
from grader.reporting.exports.files import export_to_file
from grader.reporting.feedback import write_feedback
from grader.reporting.report import write_report

MARK = ".grader-demo.json"
_MARK_FILE = FileFormat(dict, "name a new folder")
SHOWCASE = "04-clipping"
CAST = {
    sample.sample_id(sample.RENAMES): "renamed the notebooks, which were found all the same",
    sample.sample_id(sample.DAMAGES): "deleted a test cell, which was restored",
    sample.sample_id(sample.COPIES): f"copied from {sample.sample_id(sample.ORIGINAL)}",
    sample.sample_id(sample.TRUNCATES): "had an upload cut short, which is never a silent 0",
}


@dataclass
class Outcome:
    results: dict[str, list[StudentResult]]  # by assignment
    warnings: list[str]
    # Of the assignment that is shown off.
    export: Path
    feedback: Path
    report: Path


def open_demo(folder: Path) -> Course:
    """A new course in `folder`, or the one that an earlier demo left there, with any changes."""
    if _MARK_FILE.read(folder / MARK) is not None and (folder / CONFIG_FILE).is_file():
        return Course.open(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise GraderError(f"{folder} is not empty, and is no demo's: name a new folder.")
    course = init_course(folder)
    _MARK_FILE.write(folder / MARK, {})
    return course


def run_demo(
    course: Course, jobs: int | None = None, progress: Callable[[int, int], None] | None = None
) -> Outcome:
    names = course.assignments()
    if not names:
        raise GraderError(f"The demo in {course.root} has no assignment left: name a new folder.")
    shown = SHOWCASE if SHOWCASE in names else names[0]
    results: dict[str, list[StudentResult]] = {}

    def advance(done: int, total: int) -> None:
        if progress:
            progress(len(results) * total + done, len(names) * total)

    advance(0, sample.CLASS_SIZE)
    warnings = release_assignments(course, names)
    pages, reports, exports = {}, {}, {}
    for name in names:
        download = course.root / "downloads" / f"sample-class-{name}.zip"
        blueprint = load_blueprint(course, name)
        write_atomically(download, sample.sample_download(course, blueprint, name == shown))
        collect(course, name, download)
        warnings += grade_assignment(course, name, jobs, progress=advance).warnings
        pages[name] = write_feedback(course, name)
        exports[name] = course.root / "exports" / f"{name}.csv"
        export_to_file(course, name, "csv", exports[name])
        reports[name] = write_report(course, name)
        results[name] = load_results(course, name)

    example = course.feedback_dir(max(results[shown], key=_instructive).student, shown)
    page = next((page for page in pages[shown] if page.parent == example), pages[shown][0])
    return Outcome(results, list(dict.fromkeys(warnings)), exports[shown], page, reports[shown])


def _instructive(result: StudentResult) -> tuple[bool, bool, int]:
    """The best page to show has something right, and the most mistakes with a diagnosis."""
    tested = [question for question in result.questions.values() if not question.by_hand]
    mistakes = sum(question.answered and bool(question.messages) for question in tested)
    return mistakes > 0, any(question.score == question.max_score for question in tested), mistakes
