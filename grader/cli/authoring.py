"""Commands that test a course and show it off."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Column, Table

from grader.cli.console import out, progress_bar, warn
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.authoring.trials import Findings

app = typer.Typer()


@app.command()
def audit(
    assignment: Annotated[str | None, typer.Argument(help="All of them, if left out.")] = None,
    question: Annotated[str | None, typer.Option(help="Only this question.")] = None,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Try small changes to each solution instead.")
    ] = False,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Mark each answer on N seeds instead.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write the mutants' table as Markdown."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use; all, if left out.")
    ] = None,
) -> None:
    """Test the tests against answers known to be right and wrong. Exits with 1 on a gap."""
    if table and not mutants:
        raise GraderError("--table writes the table of mutants: add --mutants.")

    from grader.authoring.audit import Check, audit_assignment, choose_assignments
    from grader.authoring.known import audit_answers
    from grader.authoring.mutants import audit_mutants, markdown_table, summary
    from grader.authoring.seeds import audit_seeds
    from grader.course import Course
    from grader.files import write_atomically

    course = Course.open()
    names = choose_assignments(course, assignment, question)

    def run(check: Check) -> dict[str, "Findings"]:
        results = {}
        for name in names:
            with progress_bar(name) as progress:
                results[name] = audit_assignment(course, name, check, jobs, question, progress)
            _show(name, results[name])
        gaps.extend(gap for findings in results.values() for gap in findings.gaps)
        return results

    gaps: list[str] = []
    if seeds:
        run(partial(audit_seeds, count=seeds))
    if mutants:
        results = run(audit_mutants)
        out.print(summary([row for findings in results.values() for row in findings.rows]))
        if table:
            write_atomically(table, markdown_table(results))
    if not (seeds or mutants):
        run(audit_answers)
    if gaps:
        out.print(f"The audit failed: {len(gaps)} gap{'s' * (len(gaps) > 1)}.", style="bold red")
        raise typer.Exit(1)
    out.print(f"The audit passed: {', '.join(names)}.", style="bold green")


def _show(assignment: str, findings: "Findings") -> None:
    if findings.rows:
        _print_table(findings.columns, findings.rows)
    for warning in findings.warnings:
        warn(warning)
    for gap in findings.gaps:
        out.print(f"Gap in {assignment}:", style="red", end=" ")
        out.print(gap)


def _print_table(columns: list[str], rows: list[list[str]]) -> None:
    first, *numbers = columns
    right_aligned = (Column(name, justify="right") for name in numbers)
    table = Table(Column(first, overflow="fold"), *right_aligned, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    out.print(table)
