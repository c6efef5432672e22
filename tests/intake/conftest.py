import itertools

import pytest

from grader.intake.collect import collect
from tests.intake.downloads import bare_course, write_csv, write_zip


@pytest.fixture
def course(tmp_path):
    return bare_course(tmp_path / "course", 'c.Deadlines.timezone = "America/New_York"')


@pytest.fixture
def take(course, tmp_path):
    """Collect a zip of these files, with a roster of these rows."""
    numbers = itertools.count()

    def take(files, roster=None, assignment="week1", course=course):
        number = next(numbers)
        sheet = roster and write_csv(tmp_path / f"roster{number}.csv", roster)
        return collect(course, assignment, write_zip(tmp_path / f"{number}.zip", files), sheet)

    return take
