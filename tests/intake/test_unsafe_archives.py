import stat
import zipfile

import pytest

from grader.errors import GraderError
from grader.intake import archive, download
from grader.intake.collect import collect
from tests.intake.downloads import tree, write_folder, write_zip, zipped

GOOD = {"a_4101_90001_week1.ipynb": "good work " * 50}


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"week1.ipynb": "deep"})


UNSAFE = [
    ({"../escaped.ipynb": ""}, "leaves its folder"),
    ({"a/..\\..\\escaped.ipynb": ""}, "leaves its folder"),
    ({"/escaped.ipynb": ""}, "leaves its folder"),
    ({"C:\\escaped.ipynb": ""}, "leaves its folder"),
    ({link("b_4102_90002_week1.ipynb"): "../../source/week1/week1.ipynb"}, "link"),
    ({"d/" * 21 + "week1.ipynb": ""}, "deep"),
]


def assert_refused(course, path, cause):
    with pytest.raises(GraderError, match=cause) as caught:
        collect(course, "week1", path)
    assert "\n" not in str(caught.value)
    assert not (course.root / "submitted").exists()
    assert set(tree(course.state_dir)) <= {"lock", "lock-store", ".gitignore"}


@pytest.mark.parametrize(("files", "cause"), UNSAFE)
def test_an_unsafe_download_is_refused_whole(course, tmp_path, files, cause):
    assert_refused(course, write_zip(tmp_path / "d.zip", {**GOOD, **files}), cause)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (download, "MAX_FILES", "over 1 files"),
        (download, "MAX_MB", "unpacks to over 1 MB"),
        (archive, "MAX_FILE_MB", "a file of over 1 MB"),
        (archive, "EXPANSION_FROM_MB", "times its own size"),
    ],
)
def test_each_limit_is_enforced(course, tmp_path, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 1)
    files = {**GOOD, "b_4102_90002_data.bin": bytes(2 * archive.MB)}
    assert_refused(course, write_zip(tmp_path / "d.zip", files), cause)


def test_damage_found_half_way_leaves_nothing(course, tmp_path):
    path = tmp_path / "d.zip"
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("a_4101_90001_week1.ipynb", "good")
        packed.writestr("b_4102_90002_week1.ipynb", "intact")
    path.write_bytes(path.read_bytes().replace(b"intact", b"broken"))
    assert_refused(course, path, "damaged at 'b_4102")
    path.write_bytes(path.read_bytes()[:100])
    assert_refused(course, path, "not a whole one")


def test_other_paths_that_cannot_be_collected(course, tmp_path):
    assert_refused(course, tmp_path / "absent.zip", "There is no")
    assert_refused(course, write_zip(tmp_path / "empty.zip", {}), "no student's work")
    assert_refused(course, course.root, "course's own submitted")
    folder = write_folder(tmp_path / "folder", GOOD)
    (folder / "b.ipynb").symlink_to(course.source_dir("week1") / "week1.ipynb")
    assert_refused(course, folder, "link")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((zipped({"week1.ipynb": "", **files}), cause) for files, cause in UNSAFE),
        (nested(4), "zips within zips"),
        (b"not a zip", "not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_students_unsafe_zip_stays_packed_and_the_class_goes_on(course, take, data, cause):
    found = take({**GOOD, "b_4102_90002_work.zip": data})
    assert set(tree(course.root / "submitted")) == {
        "a-4101/week1/week1.ipynb",
        "b-4102/week1/work.zip",
    }
    assert "b-4102" in found.warnings[0] and cause in found.warnings[0]


def test_files_of_one_name_are_all_kept(course, take):
    inner = zipped({"week1.ipynb": "zipped", "data": "file", "data/x": "below", "n" * 300: "long"})
    folder = "A B_1_assignsubmission_file"
    take({f"{folder}/week1.ipynb": "loose", f"{folder}/a.zip": inner, f"{folder}/b.zip": nested(3)})
    files = tree(course.submitted_dir("a-b", "week1"))
    assert files["week1.ipynb"] == "loose"
    assert sorted(files.values()) == ["below", "deep", "file", "long", "loose", "zipped"]


def test_what_follows_the_lms_prefix_cannot_reach_a_classmate(course, take):
    take({**GOOD, "b_4102_90002_../0/planted.ipynb": ""})
    assert list(tree(course.submitted_dir("a-4101", "week1"))) == ["week1.ipynb"]
    assert list(tree(course.submitted_dir("b-4102", "week1"))) == ["_/0/planted.ipynb"]
