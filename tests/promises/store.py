"""Teach two weeks with a release's own commands, and keep all that it stored and exported.

`python tests/promises/store.py ARCHIVE.tar.xz`, with the Python that has the release installed.
stored.tar.xz was made so by commit 3a86653. It is a record: never make it again with later code.
The students are samples.
"""

import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from grader.installed import installed_course

WEEK = "04-clipping"
CONFIG = """\
c.Deadlines.timezone = "Europe/Paris"
c.Deadlines.due = {"04-clipping": "2027-03-08 17:00"}
c.Deadlines.percent_per_day = 5
c.Grader.cell_seconds = 45
"""
ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,04-clipping (71)
    Points Possible,,,,,40.00
"Sample, Zoë",4101,00731,zsample,A,
"Sample, Late",4102,00732,lsample,A,
"Sample, Absent",4103,00733,absent,B,
"""
EXPORTS = {
    "tiny.json": ["tiny"],
    "tiny.csv": ["tiny"],
    f"{WEEK}.json": [WEEK],
    f"{WEEK}.csv": [WEEK],
    f"{WEEK}-canvas.csv": [WEEK, "--format", "canvas"],
    "totals.json": [],
    "totals.csv": [],
}


def run(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    subprocess.run(command, cwd=top / "course", check=True)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def answered(release, answers, deleted=""):
    notebook = nbformat.read(release, 4)
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) != deleted]
    for cell in notebook.cells:
        cell.source = answers.get(grade_id(cell), cell.source)
    return nbformat.writes(notebook).encode()


def solutions(master):
    cells = nbformat.read(master, 4).cells
    return {
        grade_id(cell): "\n".join(line for line in cell.source.split("\n") if "###" not in line)
        for cell in cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }


def collect(assignment, download, files, *options):
    with zipfile.ZipFile(top / "downloads" / download, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    run("grader", "collect", assignment, f"../downloads/{download}", *options)
    run("grader", "grade", assignment, "--jobs", "1")


def from_blackboard(download, attempts):
    names = (f"Week 1_{who}_attempt_2027-03-{when}-00_tiny.ipynb" for who, when, _ in attempts)
    collect("tiny", download, dict(zip(names, (work for *_, work in attempts), strict=True)))


def mark(assignment, student, cell, score, comment=None, extra=None):
    with Gradebook(f"sqlite:///{top}/course/gradebook.db") as gradebook:
        grade = gradebook.find_grade(cell, assignment, assignment, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
        if comment:
            gradebook.find_comment(cell, assignment, assignment, student).manual_comment = comment
        gradebook.db.commit()


def keep_the_weeks():
    """Our masters, and their releases as a student with the right answers hands them in."""
    real = installed_course()
    shutil.copytree(real / "source", top / "weeks/source")
    shutil.copy(real / "nbgrader_config.py", top / "weeks")
    for master in (real / "source").glob("*/*.ipynb"):
        work = answered(real / "release" / master.stem / master.name, solutions(master))
        write(top / "weeks/submitted/sample" / master.stem / master.name, work)


def teach(courses):
    root = top / "course"
    shutil.copytree(top / "weeks/source" / WEEK, root / "source" / WEEK)
    courses.write_master(root, courses.default_cells())
    (root / "nbgrader_config.py").write_text(
        (top / "weeks/nbgrader_config.py").read_text().replace("strict = True", "strict = False")
        + CONFIG
    )
    (top / "downloads").mkdir()
    (top / "downloads/roster.csv").write_text(ROSTER)
    for assignment in ("tiny", WEEK):
        run("grader", "release", assignment)
    run("grader", "bundle", "../bundle")
    policy = ["--percent-per-day", "10", "--cap-percent", "25", "--grace-minutes", "15"]
    run("grader", "deadline", "tiny", "2027-03-01 17:00", *policy)

    release = root / "release/tiny/tiny.ipynb"
    right = answered(release, courses.RIGHT | {"written_why": "No negative number has a root."})
    half = answered(release, courses.RIGHT | {"double": courses.WRONG["double"]})
    first = [
        ("twice", "01-09-00", half),
        ("twice", "01-16-00", right),
        ("in-grace", "01-17-10", half),
        ("late", "03-09-00", right),
        ("very-late", "09-09-00", right),
        ("extended", "03-09-00", right),
        ("repaired", "01-12-00", answered(release, courses.RIGHT, deleted="root-values")),
        ("unreadable", "01-12-00", b"%PDF-1.7"),
        ("remarked", "01-10-00", half),
        ("spoilt", "01-10-00", right),
    ]
    from_blackboard("first.zip", first)
    mark("tiny", "twice", "written_why", 1.5, "Très bien, but <say> why.", extra=0.25)
    mark("tiny", "in-grace", "double-more", 1)
    mark("tiny", "remarked", "written_why", 0, "Not answered.")
    from_blackboard("second.zip", [("remarked", "01-15-00", right), ("spoilt", "01-15-00", b"{")])
    run("grader", "extend", "tiny", "extended", "2 days")

    right = (top / "weeks/submitted/sample" / WEEK / f"{WEEK}.ipynb").read_bytes()
    summed = "def global_norm(arrays):\n    return sum(a.norm().asscalar() for a in arrays)"
    wrong = answered(root / "release" / WEEK / f"{WEEK}.ipynb", {"global_norm": summed})
    files = {
        f"samplezoe_4101_901_{WEEK}.ipynb": right,
        f"samplelate_LATE_4102_902_{WEEK}.ipynb": wrong,
    }
    collect(WEEK, "canvas.zip", files, "--roster", "../downloads/roster.csv")
    mark(WEEK, "samplezoe-4101", "written_value_or_norm", 2, "Right about the direction.")
    run("grader", "extend", "tiny", "absent", "2027-03-05 12:00")

    (top / "exports").mkdir()
    for name, arguments in EXPORTS.items():
        run("grader", "export", *arguments, "-o", f"../exports/{name}")
    run("nbgrader", "export", "--to", "../exports/nbgrader.csv")


def grade_as_gradescope():
    run("grader", "gradescope", "tiny", "-o", "../gradescope.zip")
    folder = top / "gradescope"
    shutil.unpack_archive(top / "gradescope.zip", folder / "source")
    work = top / "course/submitted/in-grace/tiny/tiny.ipynb"
    write(folder / "submission/tiny.ipynb", work.read_bytes())
    run("python", "-m", "grader.authoring.gradescope_run", folder)
    (folder / "results/results.json").rename(top / "exports/gradescope.json")
    shutil.rmtree(folder / "source/lib")
    (top / "gradescope.zip").unlink()


def pack(path):
    with tarfile.open(path, "w:xz") as archive:
        for file in sorted(filter(Path.is_file, top.rglob("*"))):
            if file.suffix in (".gz", ".pyc"):  # the kit's digits are large, and have not changed
                continue
            content = file.read_bytes()
            for place in (top, sys.prefix, sys.base_prefix, installed_course()):
                assert str(place).encode() not in content, f"{file} names {place}"
            entry = tarfile.TarInfo(str(file.relative_to(top)))
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    sys.path.insert(0, str(installed_course()))
    from tests import courses  # the release's own

    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        keep_the_weeks()
        teach(courses)
        grade_as_gradescope()
        pack(sys.argv[1])
