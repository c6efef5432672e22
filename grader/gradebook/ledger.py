"""Writing marks into nbgrader's gradebook: a few statements and one commit for a submission."""

from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

from grader.gradebook.records import Record
from grader.gradebook.schema import sync_assignment
from grader.marks import FlagKind

__all__ = ["Ledger", "sync_assignment"]

# What sets the flag that Formgrader shows. A repair or a crash is settled without a person.
FOR_REVIEW: set[FlagKind] = {"unreadable", "ambiguous", "timeout", "tampering", "unconfirmed"}
GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
STUDENTS, SUBMISSIONS = api.Student.__table__, api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__


class Ledger:
    """It writes automatic scores and comments only, so what a marker entered stays."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self._session = gradebook.db
        found = gradebook.find_assignment(assignment)
        self._assignment = found.id
        self._notebooks = {
            notebook.name: (
                notebook.id,
                {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells},
                {cell.name: cell.id for cell in notebook.solution_cells + notebook.task_cells},
            )
            for notebook in found.notebooks
        }
        self._session.commit()

    def knows(self, student: str) -> bool:
        return self._session.execute(select(STUDENTS).filter_by(id=student)).first() is not None

    def enter(self, student: str, record: Record, is_new: bool, is_new_attempt: bool) -> list[str]:
        """Bring the student's rows in line with the record. Returns the cells with manual marks."""
        self._row(STUDENTS, id=student)
        manual = []
        if record.status == "graded":
            submission = self._row(SUBMISSIONS, assignment_id=self._assignment, student_id=student)
            stamp = datetime.fromisoformat(record.timestamp) if record.timestamp else None
            self._change(SUBMISSIONS, [(submission, {"timestamp": stamp})])
            doubts = any(flag.kind in FOR_REVIEW for flag in record.marks.flags)
            review = is_new and (doubts or bool(record.timestamp_problem))
            for name, (notebook_id, _, _) in self._notebooks.items():
                notebook = self._row(
                    NOTEBOOKS, assignment_id=submission.id, notebook_id=notebook_id
                )
                marked = self._enter_notebook(name, notebook.id, record, is_new_attempt)
                if review or (marked and is_new_attempt):
                    self._change(NOTEBOOKS, [(notebook, {"flagged": True})])
                manual += marked
        self._session.commit()
        return manual

    def _enter_notebook(
        self, name: str, row_id: str, record: Record, is_new_attempt: bool
    ) -> list[str]:
        _, graded, commented = self._notebooks[name]
        grades = self._rows(GRADES, row_id, graded)
        comments = self._rows(COMMENTS, row_id, commented)
        grade_changes, comment_changes, manual = [], [], []
        for question in record.marks.questions.values():
            if question.notebook != name:
                continue
            for cell in question.cells:
                row = grades[cell.name]
                pending = cell.score is None
                if row.manual_score is not None or row.extra_credit:
                    manual.append(f"{name}/{cell.name}")
                    pending = (
                        is_new_attempt or row.needs_manual_grade or _overtakes(cell.score, row)
                    )
                values = {"auto_score": cell.score, "needs_manual_grade": pending}
                grade_changes.append((row, values))
            if question.name in comments:
                text = None if question.answered else "No response."
                comment_changes.append((comments[question.name], {"auto_comment": text}))
        self._change(GRADES, grade_changes)
        self._change(COMMENTS, comment_changes)
        return manual

    def _row(self, table: Any, **key: str) -> Any:
        query = select(table).filter_by(**key)
        if (row := self._session.execute(query).first()) is None:
            self._session.execute(insert(table), key)
            row = self._session.execute(query).one()
        return row

    def _rows(self, table: Any, notebook: str, cells: dict[str, str]) -> dict[str, Any]:
        # The only index starts with the cell, so unless the cells are named this scans the class.
        query = select(table).where(
            table.c.cell_id.in_(cells.values()), table.c.notebook_id == notebook
        )
        rows = {row.cell_id: row for row in self._session.execute(query)}
        if absent := [cell for cell in cells.values() if cell not in rows]:
            self._session.execute(
                insert(table), [{"cell_id": c, "notebook_id": notebook} for c in absent]
            )
            rows = {row.cell_id: row for row in self._session.execute(query)}
        return {name: rows[cell] for name, cell in cells.items()}

    def _change(self, table: Any, changes: list[tuple[Any, dict[str, Any]]]) -> None:
        due = [
            {"row": row.id, **values}
            for row, values in changes
            if any(getattr(row, column) != value for column, value in values.items())
        ]
        if due:
            self._session.execute(update(table).where(table.c.id == bindparam("row")), due)


def _overtakes(score: float | None, row: Any) -> bool:
    """Whether a test's score has risen past the override that was made for the lower one."""
    if score is None or row.manual_score is None:
        return False
    return score > max(row.manual_score, row.auto_score or 0.0)
