"""Downloads and sheets in each LMS's shape. All the students are invented samples."""

import csv
import io
import zipfile

import nbformat

from grader.course import Course

CANVAS_SHEET = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (70)", "week1 (71)"],
    ["", "", "", "", "", "", "Manual Posting"],
    ["    Points Possible", "", "", "", "", "5.00", "10.00"],
    ["Sample, Zoë", "4101", "00731", "zsample", "A", "4.50", ""],
    ["Example, Sam", "4102", "00732", "sexample", "A", "3.00", ""],
    ["Example, Sam", "4103", "00733", "sexample2", "B", "", ""],
    ["Absent, Abe", "4104", "00734", "aabsent", "B", "1.00", ""],
]
MOODLE_HEADER = [
    "Identifier",
    "Full name",
    "Email address",
    "Status",
    "Grade",
    "Maximum Grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]


def moodle_row(number, name, login, time="-"):
    status = "No submission" if time == "-" else "Submitted for grading"
    identity = [f"Participant {number}", name, f"{login}@example.org"]
    return [*identity, status, "", "100.00", "Yes", time, "-", ""]


MOODLE_SHEET = [
    MOODLE_HEADER,
    moodle_row(11, "Zoë Sample", "zoe", "Monday, 1 March 2027, 4:59 PM"),
    moodle_row(12, "Sam Example", "sam", "Tuesday, 2 March 2027, 12:05 AM"),
    moodle_row(13, "Sam Example", "sam2", "Monday, 1 March 2027, 9:00 AM"),
    moodle_row(14, "Abe Absent", "abe"),
]


def bare_course(root, config="", notebooks=("week1",)):
    """Enough of a course to collect into: week1 and week2, with empty masters."""
    for assignment, stems in (("week1", notebooks), ("week2", ["week2"])):
        folder = root / "source" / assignment
        folder.mkdir(parents=True, exist_ok=True)
        for stem in stems:
            nbformat.write(nbformat.v4.new_notebook(), folder / f"{stem}.ipynb")
    (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n")
    return Course.open(root)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def write_folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def receipt(name, username):
    return f"Name: {name} ({username})\nAssignment: Week_1\nCurrent Grade: Needs Grading\n"


def tree(folder):
    """The text of each file under `folder`, by its path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text(errors="replace") for path in files}
