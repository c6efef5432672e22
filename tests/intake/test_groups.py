"""Group work, from tables and downloads of every shape. All the students are invented samples."""

import zipfile

import pytest
from openpyxl import Workbook

from grader.errors import GraderError
from grader.gradebook.results import load_results
from grader.gradebook.term.rulings import load_rulings
from grader.intake.collect import collect
from grader.marks import QuestionMark, StudentResult
from grader.reporting.report.similarity import similar_pairs
from tests.commands import exported, grader
from tests.courses import RIGHT, WRONG, make_course
from tests.gradebook.term import ESSAY, mark, notebook_text
from tests.intake.downloads import (
    CANVAS_SHEET,
    MOODLE_HEADER,
    moodle_row,
    read_csv,
    write_csv,
    write_zip,
)

NAMES = {"ann": "Ann Sample", "bob": "Bob Example", "cyd": "Cyd Model", "dee": "Dee Alone"}
ROSTER = [["Username", "Name", "Email", "ID"]] + [
    [who, name, f"{who}@example.org", f"00{n}1"] for n, (who, name) in enumerate(NAMES.items(), 1)
]
TABLE = "Group,Member\nRed,ann\nRed,bob\nBlue,cyd\n"


@pytest.fixture
def take(course, tmp_path):
    def take(files, table=None, roster=None, assignment="week1"):
        groups = tmp_path / "groups.csv"
        if table:
            groups.write_bytes(table.encode() if isinstance(table, str) else table)
        download = write_zip(
            tmp_path / "d.zip", files if isinstance(files, dict) else dict.fromkeys(files, "x")
        )
        sheet = roster and write_csv(tmp_path / "roster.csv", roster)
        return collect(course, assignment, download, sheet, table and groups)

    return take


def holders(course, assignment="week1"):
    """Whose folder holds each person's work."""
    results = load_results(course, assignment)
    return {r.student: None if r.status == "missing" else r.holder for r in results}


@pytest.mark.parametrize(
    "table",
    [
        TABLE + ",dee\n",
        "Groups\n\nSTUDENT ; Team name\nAnn Sample;Red\nExample, Bob; red\nCYD;Blue\nTotal;3",
        "Red,ann\nRed,bob@example.org\nBlue,31.0".encode("utf-16"),
        "ann\tRed\nbob\tRed\ncyd\tBlue",
        "Kelompok,Anggota\nRed,ann\nRed,bob\nBlue,cyd",
        "Group,Member 1,Member 2\n1,ann,bob\n2,cyd,",
        "Team,Members\nRed,ann,bob\nBlue,cyd",
        'Team,Members\nRed,"Ann Sample, Bob Example"\nBlue,"Model, Cyd"',
        'group,members\nRed,ann bob\nBlue,"cyd; cyd"',
        "Group,First name,Surname\nRed,Ann,Sample\nRed,Bob,Example\nBlue,Cyd,Model",
        "Grouping,Group,Email\nAll,Red,ann@example.org\nAll,Red,BOB@example.org\nAll,Blue,cyd@example.org\nAll,Not in a group,dee@example.org",  # noqa: E501
        "Student 1,Student 2\nann,bob\ncyd,",
    ],
)
def test_tables_as_people_save_them(course, take, table):
    found = take(["bob.ipynb", "cyd.ipynb"], table, ROSTER)
    assert holders(course) == {"ann": "bob", "bob": "bob", "cyd": "cyd", "dee": None}
    assert found.missing == ["Dee Alone (dee)"]


def test_a_workbook_with_merged_cells(course, take, tmp_path):
    book = Workbook()
    for row in (["Group", "ID"], [1, 11], [None, 21], [2, 31]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "g.xlsx")
    take(["ann.ipynb"], (tmp_path / "g.xlsx").read_bytes(), ROSTER)
    assert holders(course) == {"ann": "ann", "bob": "ann", "cyd": None, "dee": None}


def test_groups_for_work_that_came_through_the_exchange(course, tmp_path):
    course.submitted_dir("ann", "week1").mkdir(parents=True)
    (tmp_path / "g.csv").write_text(TABLE)
    assert collect(course, "week1", None, groups=tmp_path / "g.csv").missing == ["cyd"]
    assert holders(course) == {"ann": "ann", "bob": "ann", "cyd": None}


def test_groups_are_remembered_and_a_new_table_replaces_them(course, take):
    take(["ann.ipynb"], TABLE)
    take(["cyd.ipynb"])
    assert holders(course) == {"ann": "ann", "bob": "ann", "cyd": "cyd"}
    take(["cyd.ipynb"], TABLE.replace("Red,bob", "Blue,bob"))
    assert holders(course)["bob"] == "cyd"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            TABLE + "Blue,Ann Sample\n",
            "row 5: 'Ann Sample' is in 'Blue' here, but in 'Red' in row 2",
        ),
        (TABLE + "Blue,Dee Alone\n", "could be dee or dee2"),
        ("ann\nbob\n", "Found no groups"),
    ],
)
def test_a_table_in_doubt_changes_nothing(course, take, table, message):
    with pytest.raises(GraderError, match=message):
        take(["ann.ipynb"], table, [*ROSTER, ["dee2", "Dee Alone", "", ""]])
    assert not course.submitters("week1") and not load_rulings(course, "week1").groups


@pytest.mark.parametrize("roster", [ROSTER, None])
def test_a_mistyped_member_gets_the_nearest(take, roster):
    found = take(["ann.ipynb", "cyd.ipynb"], TABLE.replace("cyd", "cydd"), roster)
    assert "did you mean 'cyd'" in " ".join(found.warnings)


CANVAS_GROUPS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Sample, Zoë",4101,00731,zsample,A,Red Pandas,77,
"Example, Sam",4102,00732,sexample,A,Red Pandas,77,
"Absent, Abe",4104,00734,aabsent,B,,,
"""


@pytest.mark.parametrize("roster", [CANVAS_SHEET, None])
def test_canvas_group_download(course, take, roster):
    take({"redpandas_4101_90001_week1.ipynb": "first"}, CANVAS_GROUPS, roster)
    (again,) = take({"redpandas_4102_90002_week1.ipynb": "second"}).students
    assert (again.student, again.outcome) == ("group-redpandas", "replaced")
    members = [student for student, holder in holders(course).items() if holder]
    assert len(members) == 2 and not any("panda" in student for student in holders(course))
    found = take(
        ["samplezoe_4101_1_week2.ipynb", "examplesam_4102_2_week2.ipynb"], None, None, "week2"
    )
    assert [each.student for each in found.students] == members
    assert not any("panda" in student for student in holders(course, "week2"))


@pytest.mark.parametrize(("name", "roster"), [("projectgroup3", None), ("redpandas", CANVAS_SHEET)])
def test_a_groups_name_sticks_to_nobody_with_no_table(course, take, name, roster):
    found = take([f"{name}_4101_90001_week1.ipynb"], None, roster)
    assert "--groups" in " ".join(found.warnings)
    assert not any(name in student for student in holders(course))
    take([f"{name}_4101_90001_week1.ipynb"], "Group,Member\n3,4101\n3,4102", roster)
    assert len({*filter(None, holders(course).values())}) == 1
    assert sum(map(bool, holders(course).values())) == 2


def test_a_student_whose_name_sounds_like_a_group(course, take):
    take(["teamerjo_4101_1_week1.ipynb", "samplezoe_4102_2_week1.ipynb"])
    assert holders(course) == {name: name for name in ("teamerjo-4101", "samplezoe-4102")}


@pytest.mark.parametrize("name", ["Team 1_15", "Default group", "Red Pandas_15"])
def test_moodle_group_work_waits_for_its_members(course, take, name):
    files = [f"{name}_assignsubmission_file/week1.ipynb"]
    take(files)
    (folder,) = holders(course)
    group = name.partition("_")[0]
    take(files, f"Group,Name\n{group},Ann Sample\n{group},Bob Example")
    assert holders(course) == {"ann-sample": folder, "bob-example": folder}


def test_older_moodle_gives_each_member_a_folder(course, take):
    files = [
        f"Red-{who}_assignsubmission_file_/week1.ipynb" for who in ("Ann Sample_1", "Bob Example_2")
    ]
    found = take(files, "Group,Name\nRed,Ann Sample\nRed,Bob Example")
    assert list(holders(course)) == ["ann-sample", "bob-example"]
    assert "the same work" in " ".join(found.warnings)


def test_moodle_groups_from_download_to_upload(tmp_path, monkeypatch):
    config = 'c.Deadlines.due = {"tiny": "2027-03-01 17:00"}\nc.Deadlines.percent_per_day = 10'
    course = make_course(tmp_path, config=config)
    monkeypatch.chdir(tmp_path)
    groups = {"ann": "Red", "bob": "Red", "cyd": "Blue", "dee": "Green"}
    rows = [
        [*moodle_row(number, NAMES[who], who, "2 March 2027, 9:00 AM"), group]
        for number, (who, group) in enumerate(groups.items(), 11)
    ]
    write_csv(tmp_path / "sheet.csv", [[*MOODLE_HEADER, "Group"], *rows])
    works = {"Red_14": ESSAY, "Blue_11": WRONG}  # numbers that participants have too
    files = {
        f"{n}_assignsubmission_file/tiny.ipynb": notebook_text(course, w) for n, w in works.items()
    }
    grader("collect", "tiny", write_zip(tmp_path / "d.zip", files), "--roster", "sheet.csv")
    grader("grade", "tiny", "--student", "bob@example.org", "--jobs", 1)
    assert exported("tiny")["cyd-model"]["status"] == "error"
    grader("grade", "tiny", "--jobs", 1)
    mark(course, 2, student="group-red")
    grader("extend", "tiny", "Bob Example", "1 day")
    grader("export", "tiny", "--format", "moodle", "-o", "up.csv")
    assert [row[4] for row in read_csv(tmp_path / "up.csv")[1:]] == ["100", "100", "4.29", ""]
    assert "filed under group-red" in grader("history", "tiny", "ann-sample")

    grader("feedback", "tiny", "--zip")
    for member in ("ann-sample", "bob-example"):
        assert "Nearly ✓" in (course.feedback_dir(member, "tiny") / "tiny.html").read_text()
    packed = zipfile.ZipFile("tiny-feedback.zip").namelist()
    assert sorted(packed) == sorted(
        name.replace("tiny.ipynb", "feedback-tiny.html") for name in files
    )

    with (tmp_path / "nbgrader_config.py").open("a") as file:
        file.write('\nc.ExportApp.plugin_class = "nbgrader.plugins.CsvExportPlugin"')
    grader("export", "--format", "plugin", "-o", "own.csv")
    assert {row[3]: row[9] for row in read_csv(tmp_path / "own.csv")[1:]} == {
        "ann-sample": "7.0",
        "bob-example": "7.0",
        "cyd-model": str(1 - 0.7),
        "dee-alone": "0.0",
    }


def test_two_hand_ins_from_one_group_are_reported_and_both_marked(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.csv").write_text(TABLE.replace("Blue", "Red"))
    files = {
        f"HW_{who}_attempt_2027-03-0{day}-11-00-00_tiny.ipynb": notebook_text(course, work)
        for who, day, work in (("ann", 1, WRONG), ("bob", 2, RIGHT))
    }
    said = grader("collect", "tiny", write_zip(tmp_path / "d.zip", files), "--groups", "g.csv")
    assert "Red handed in 2 times, different work (ann, bob)" in said
    grader("grade", "tiny", "--jobs", 1)
    rows = exported("tiny")
    assert {who: row["score"] for who, row in rows.items()} == {"ann": 1, "bob": 5, "cyd": 5}
    assert all("handed in 2 times" in row["flags"][0]["text"] for row in rows.values())


def test_members_are_not_similar_to_each_other_but_groups_can_be():
    def result(student, group, filed_under=""):
        text = " ".join(f"word{number}" for number in range(60))
        answer = QuestionMark("why", "tiny", text, True, "markdown", True, [])
        details = {"group": group, "filed_under": filed_under, "status": "graded"}
        return StudentResult({"why": answer}, student=student, **details)

    red = [result("a", "Red"), result("b", "Red"), *(result(s, "Red", "a") for s in "cdef")]
    assert not similar_pairs(red, [])
    pairs = similar_pairs([*red, result("x", "Blue")], [])
    assert [[each.student for each in pair.students] for pair in pairs] == [["a", "x"], ["b", "x"]]
