import csv
import io
import json
from dataclasses import replace
from typing import get_args

import pytest

from grader.marks import Flag, FlagKind
from grader.reporting.exports import as_json, as_table, export_warnings
from grader.reporting.exports.spreadsheet import as_text
from tests.reporting.synthetic import question, student, written

CLASS = [
    student(
        "ada",
        question("norm", 1.0, message="is the root missing?"),
        written(score=2.0),
        late_penalty=0.1 + 0.2,
        last_name='=HYPERLINK("x"), Jr\r+1',
        notes=["restored a cell"],
        flags=[Flag("repaired", "restored a cell")],
        sandbox="landlock",
    ),
    student("ben", question("norm", 0.0), written(), first_name="Ben\x1b[2J"),
    student("cyd", status="unreadable", max_score=4.0),
    student("dee", status="missing", max_score=4.0),
    student("eve", status="error", max_score=4.0),
    student("fay", question("norm"), written(score=0.0), flags=[Flag("timestamp", "LATE")]),
]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r", "  =1", "＝1"])
def test_formulas_are_guarded_once(cell):
    assert as_text(cell) == as_text(as_text(cell)) == f"'{cell}"


@pytest.mark.parametrize("cell", ["O'Neil", "a-b=c", "007", "-1.5", "-1,5", "-", "", -2.0])
def test_ordinary_cells_are_unchanged(cell):
    assert as_text(cell) == str(cell)


def test_json_has_the_promised_fields():
    ada, ben, *ungraded, _ = json.loads(as_json(CLASS))
    promised = {"student": "ada", "status": "graded", "score": 2.7, "max_score": 4.0}
    assert ada.items() >= (promised | {"notes": ["restored a cell"], "sandbox": "landlock"}).items()
    marks = {"score": 1.0, "max_score": 2.0, "messages": ["is the root missing?"]}
    assert ada["questions"]["norm"].items() >= marks.items()
    assert ada["flags"] == [{"kind": "repaired", "text": "restored a cell"}]
    assert ben["questions"]["written"]["awaits_marking"]
    assert [record["score"] for record in ungraded] == [None] * 3


def test_csv_tells_no_mark_from_zero():
    rows = list(csv.DictReader(io.StringIO(as_table(CLASS, ["norm", "written"]), newline="")))
    assert [(row["score"], row["norm"], row["written"]) for row in rows] == [
        ("2.7", "1.0", "2.0"),
        ("0.0", "0.0", ""),
        *[("", "", "")] * 3,
        ("2.0", "2.0", "0.0"),
    ]
    assert rows[0]["last_name"] == f"'{CLASS[0].last_name}"


def test_a_question_cannot_take_a_fixed_columns_name():
    (row,) = csv.DictReader(io.StringIO(as_table([student("a", question("status"))], ["status"])))
    assert (row["status"], row["status (question)"]) == ("graded", "2.0")


def test_warnings_name_each_student_under_their_reason():
    results = [replace(r, not_final=["it waits"] * (r.student == "ben")) for r in CLASS]
    found = {" ".join(w.split()[:2]): w.rpartition(": ")[2] for w in export_warnings(results)}
    assert found == {
        "Unreadable work,": "cyd.",
        "Missing work": "dee.",
        "Not graded": "eve.",
        "Not final,": "ben (Ben [2J).",
        "Flagged (`grader": "fay.",
        "Repaired before": 'ada (=HYPERLINK("x"), Jr +1).',
    }


@pytest.mark.parametrize("kind", [*get_args(FlagKind), "a kind of tomorrow"])
def test_every_flag_is_warned_of_once(kind):
    flagged = student("ada", question("norm"), flags=[Flag(kind, "look")])
    (warning,) = export_warnings([flagged, student("ben", question("norm"))])
    assert warning.endswith("for 1 student: ada.")
