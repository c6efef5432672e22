"""Commands: init, release and grade."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from grader.cli.console import open_assignment, open_course, out, progress_bar, warn

if TYPE_CHECKING:
    from grader.marks import StudentResult

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a course folder with the lessons and assignments."""
    from grader.authoring.scaffold import init_course

    course = init_course(folder)
    out.print(f"Made a course of {len(course.assignments())} assignments in {course.root}.")
    out.print("Next, in that folder: grader release")


@app.command()
def release(assignment: Annotated[str | None, typer.Argument(help="Default: all.")] = None) -> None:
    """Turn the masters in source/ into the students' notebooks in release/."""
    from grader.authoring.release import release_assignments

    course = open_course("release")
    names = [course.require(assignment)] if assignment else course.assignments()
    warn(*release_assignments(course, names))
    for name in names:
        out.print(f"Released {course.release_dir(name)}")


@app.command()
def grade(
    assignment: str,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time. Default: one for each core.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run unchanged submissions too.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Grade submitted/STUDENT/ASSIGNMENT/ into the gradebook."""
    from grader.gradebook.results import load_results
    from grader.grading.batch import grade_assignment

    course, name = open_assignment(assignment, "grade")
    with progress_bar("Grading") as advance:
        summary = grade_assignment(course, name, jobs, force, scheduler, progress=advance)
    if summary.statuses:
        results = load_results(course, name)
        out.print(results_table(results))
        for result in results:
            for text in dict.fromkeys([*result.notes, *(flag.text for flag in result.flags)]):
                out.print(printable(f"{result.student}: {text}"))
        counts = ", ".join(f"{count} {status}" for status, count in summary.statuses.items())
        sandbox = ", ".join(sorted(summary.sandboxes)) or "not needed"
        out.print(f"{name}: {counts} ({summary.unchanged} unchanged). Sandbox: {sandbox}.")
    warn(*summary.warnings)


def results_table(results: "list[StudentResult]") -> Table:
    table = Table("Student", "Status", "Score", "To look at")
    table.columns[0].overflow, table.columns[2].justify = "fold", "right"
    for result in results:
        score = "" if result.score is None else f"{result.score:g} / {result.max_score:g}"
        reasons: list[str] = list(dict.fromkeys(flag.kind for flag in result.flags))
        if any(question.awaits_marking for question in result.questions.values()):
            reasons.append("written answer")
        table.add_row(printable(result.student), result.status, score, ", ".join(reasons))
    return table


def printable(text: str) -> str:
    """Students' text must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
