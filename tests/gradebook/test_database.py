import pytest

from grader.course import Course
from grader.errors import GraderError
from grader.gradebook.results import load_results
from tests.courses import make_course


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("marks.db", "write 'sqlite:///marks.db'"),
        ("sqlite://", "names no file"),
        ("sqlite:///nowhere/marks.db", "There is no folder"),
        ("postgres://ann:s3cret@127.0.0.1/marks", "postgresql://"),
        ("postgresql://ann:s3@cret@127.0.0.1/marks", "%40"),
        ("postgresql://ann:s3cret/marks", "cannot be read"),
        ("host=127.0.0.1 password=s3cret", "cannot be read"),
    ],
)
def test_a_faulty_url_is_explained_and_its_password_not_shown(tmp_path, url, advice):
    course = make_course(tmp_path, config=f"c.CourseDirectory.db_url = {url!r}")
    with pytest.raises(GraderError, match=advice) as raised:
        load_results(course, "tiny")
    assert "cret" not in str(raised.value)


def test_a_relative_path_counts_from_the_course_wherever_we_run(tmp_path, monkeypatch):
    root = make_course(
        tmp_path / "a?%41", config="c.CourseDirectory.db_url = 'sqlite:///m.db'"
    ).root
    monkeypatch.chdir(tmp_path)
    load_results(Course.open(root), "tiny")
    assert (root / "m.db").is_file() and list(tmp_path.iterdir()) == [root]
