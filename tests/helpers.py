import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from nbformat.v4 import new_code_cell

from grader.gradebook.results import load_results
from grader.grading.batch import grade_assignment
from grader.kit.cells import grade_id

GRADER = [sys.executable, "-m", "grader"]
NBGRADER = [str(Path(sys.executable).with_name("nbgrader"))]
FULL = {"double": 3, "root": 2}


def scores(marks):
    return {name: mark.score for name, mark in marks.questions.items() if not mark.by_hand}


def said(marks, question):
    return " ".join(marks.questions[question].messages)


def kinds(marks):
    return {flag.kind for flag in marks.flags}


def position(notebook, name):
    return next(index for index, cell in enumerate(notebook.cells) if grade_id(cell) == name)


def cell(notebook, name):
    return notebook.cells[position(notebook, name)]


def add_before(notebook, name, source):
    notebook.cells.insert(position(notebook, name), new_code_cell(source))
    return notebook


def grade(course, assignment="tiny", **options):
    grade_assignment(course, assignment, **{"jobs": 1, **options})
    return {result.student: result for result in load_results(course, assignment)}


def gradebook_rows(root):
    """Every mark, comment and stamp, without the random row ids."""
    query = """
        SELECT s.student_id, s.timestamp, n.flagged, c.name, {columns} FROM {table} t
        JOIN base_cell c ON c.id = t.cell_id JOIN submitted_notebook n ON n.id = t.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id ORDER BY 1, 4, 5
    """
    tables = {
        "grade": "auto_score, manual_score, needs_manual_grade",
        "comment": "auto_comment, manual_comment",
    }
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        return [
            database.execute(query.format(table=table, columns=columns)).fetchall()
            for table, columns in tables.items()
        ]


def sql(course, statement, *values):
    with closing(sqlite3.connect(course.root / "gradebook.db", 60)) as database, database:
        return database.execute(statement, values).fetchall()


def documents(course, kind):
    """The store's, as text, by assignment and name."""
    rows = sql(course, "SELECT assignment, name, body FROM grader_document WHERE kind = ?", kind)
    return {(assignment, name): body for assignment, name, body in rows}


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}
