import pytest

from grader.course import Course
from grader.gradebook.results import load_results
from grader.grading.batch import grade_assignment
from grader.reporting.feedback import write_feedback
from tests import places
from tests.places import ASSIGNMENT, STUDENT


@pytest.mark.suite(name="week")
def test_a_resubmission_is_graded_and_gets_feedback_of_its_own(tmp_path):
    instructor, student = places.shared_machine(tmp_path)
    course, folder = Course.open(instructor.folder), student.folder / ASSIGNMENT
    instructor.run("nbgrader", "release_assignment", ASSIGNMENT)
    student.run("nbgrader", "fetch_assignment", ASSIGNMENT)

    scores = []
    for answer in (places.WRONG_ANSWER, places.RIGHT_ANSWER):
        places.write_answers(folder / f"{ASSIGNMENT}.ipynb", {"global_norm": answer})
        student.run("nbgrader", "submit", ASSIGNMENT)
        instructor.run("nbgrader", "collect", "--update", ASSIGNMENT)
        grade_assignment(course, ASSIGNMENT, jobs=1)
        write_feedback(course, ASSIGNMENT)
        instructor.run("nbgrader", "release_feedback", ASSIGNMENT)
        (result,) = load_results(course, ASSIGNMENT)
        assert result.student == STUDENT
        scores.append(result.questions["global_norm"].score)
    student.run("nbgrader", "fetch_feedback", ASSIGNMENT)

    assert scores[0] < scores[1] == result.questions["global_norm"].max_score
    first, second = (page.read_text() for page in sorted(folder.glob("feedback/*/*.html")))
    assert "separate norms" in first and "hypot" not in first
    assert "hypot" in second and "separate norms" not in second
