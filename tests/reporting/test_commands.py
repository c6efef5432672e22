import csv
import json
import logging
import zipfile

import pytest
from nbgrader.plugins import CsvExportPlugin
from typer.testing import CliRunner

from grader.cli import app
from grader.errors import GraderError
from grader.reporting.exports.stock_export import HonestCsvExport
from tests.courses import make_course, submit


@pytest.fixture
def grader(graded, monkeypatch):
    monkeypatch.chdir(graded.root)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def rows_of(path, key):
    with open(path, newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def test_json_goes_to_stdout_and_warnings_do_not(grader):
    run = grader("export", "tiny", "--format", "json")
    records = {record["student"]: record for record in json.loads(run.stdout)}
    assert [(records[s]["status"], records[s]["score"]) for s in ("ada", "ben", "cyd", "dee")] == [
        ("graded", 6.5),
        ("graded", 3.0),
        ("unreadable", None),
        ("missing", None),
    ]
    assert all(name in run.stderr for name in ("cyd", "dee", "eve"))
    assert "918273" not in run.stdout


def test_csv_and_totals_go_to_files(grader, tmp_path):
    grader("export", "source/tiny/", "-o", tmp_path / "new" / "marks.csv")
    rows = rows_of(tmp_path / "new" / "marks.csv", "student")
    assert [rows["ada"][name] for name in ("double", "root", "written_why")] == [
        "3.0",
        "2.0",
        "1.5",
    ]
    assert rows["eve"]["last_name"] == "'=1+1, Jr"
    grader("export", "-o", tmp_path / "totals.json")
    assert json.loads((tmp_path / "totals.json").read_text())[0]["assignments"]["tiny"]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("export nothing", "choose one of tiny"),
        ("export tiny -o source", "name of a file"),
        ("export tiny -o gradebook.db", "another name"),
        ("export tiny -o marks.xlsx", "marks.csv"),
        ("export tiny --sheet sheet.csv", "--format canvas"),
        ("feedback tiny pages.zip", "--zip pages.zip"),
        ("report nothing", "choose one of tiny"),
        ("gradescope nothing", "choose one of tiny"),
    ],
)
def test_bad_input_names_the_remedy(grader, words, remedy):
    with pytest.raises(GraderError, match=remedy):
        grader(*words.split())


def test_feedback_is_zipped_under_either_name(grader, graded, tmp_path):
    grader("feedback", "tiny", "--zip")
    grader("feedback", "tiny", "--zip", tmp_path / "pages.zip")
    for path in (graded.root / "tiny-feedback.zip", tmp_path / "pages.zip"):
        assert "ada/feedback-tiny.html" in zipfile.ZipFile(path).namelist()


def stock_export(course, plugin, path, **options):
    with course.gradebook() as gradebook:
        plugin(config=course.config, to=str(path), **options).export(gradebook)
    return rows_of(path, "student_id")


def test_stock_export_differs_from_stock_only_where_stock_misleads(graded, tmp_path, caplog):
    stock = stock_export(graded, CsvExportPlugin, tmp_path / "stock.csv")
    with caplog.at_level(logging.WARNING):
        log = logging.getLogger("export")
        ours = stock_export(graded, HonestCsvExport, tmp_path / "ours.csv", log=log)
    assert {name for name in ours if ours[name] != stock.get(name)} == {"cyd", "eve"}
    assert (ours["cyd"]["score"], ours["dee"]["score"]) == ("", "0.0")
    assert (ours["eve"]["last_name"], ours["eve"]["max_score"]) == ("'=1+1, Jr", "7.0")
    assert "cyd" in caplog.text and "dee" in caplog.text
    assert list(stock_export(graded, HonestCsvExport, tmp_path / "1.csv", student=["ben"])) == [
        "ben"
    ]


@pytest.mark.filterwarnings("ignore:Object of type")  # from nbgrader's add_submission
@pytest.mark.parametrize("assignment", ["tiny", "retired"])
def test_stock_export_keeps_scores_that_plain_nbgrader_gave(tmp_path, assignment):
    course = make_course(tmp_path)
    submit(course, "ada")
    with course.gradebook() as gradebook:
        gradebook.add_assignment(assignment)
        gradebook.add_notebook("tiny", assignment)
        gradebook.add_grade_cell("test", "tiny", assignment, max_score=2, cell_type="code")
        gradebook.add_student("ada")
        gradebook.add_submission(assignment, "ada")
        gradebook.find_grade("test", "tiny", assignment, "ada").auto_score = 2
        gradebook.db.commit()
    assert stock_export(course, HonestCsvExport, tmp_path / "ours.csv")["ada"]["score"] == "2.0"
