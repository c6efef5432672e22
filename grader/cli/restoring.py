"""The command that brings back lost state."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.console import open_course, out
from grader.errors import GraderError

app = typer.Typer()


@app.command()
def restore(
    backup: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Put this copy of the gradebook back."),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Restore nothing: go on with the course as it is.")
    ] = False,
) -> None:
    """Put back a lost gradebook, or lost files of .grader/, from .grader-backups/."""
    from grader.gradebook.backups import restoring

    if accept and backup:
        raise GraderError("--accept restores nothing: give either it or --from.")
    course = open_course()
    lines = restoring.accept_loss(course) if accept else restoring.restore(course, backup)
    out.print("\n".join(lines) or "Nothing that was backed up has been lost.")
    if lines:
        out.print("Next: `grader grade` each assignment, to bring its marks up to date.")
