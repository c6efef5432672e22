"""A week from release to feedback, clicked and typed in Chromium."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests import lab, needs, places
from tests.places import ASSIGNMENT, STUDENT

WRITTEN = "written_value_or_norm"
COMMENT = "Right about the direction; say more on the step length."


@pytest.fixture
def machine(tmp_path):
    needs.chromium()
    instructor, student = places.shared_machine(tmp_path)
    with ExitStack() as stack:
        addresses = [stack.enter_context(lab.jupyter_lab(user)) for user in (instructor, student)]
        yield instructor, student, *addresses, stack.enter_context(lab.browser())


def press(formgrader, column):
    """Press a button in Formgrader's table, and see it succeed."""
    formgrader.locator(f"td.{column} a").click()
    expect(formgrader.locator("#success-modal")).to_be_visible()
    formgrader.reload()


def assignment_list(page):
    lab.choose(page, "Nbgrader", "Assignment List")
    return page.locator("#nbgrader-assignment-list")


def work_and_submit(page):
    panel = assignment_list(page)
    panel.get_by_role("button", name="Fetch", exact=True).click()
    fetched = panel.locator("#fetched_assignments_list")
    fetched.get_by_text(ASSIGNMENT, exact=True).first.click()
    fetched.locator(".list_container a", has_text=ASSIGNMENT).click()

    notebook = lab.Notebook(page)
    notebook.run("setup")
    expect(notebook.run("global_norm-value")).to_contain_text("global_norm is not answered yet")

    notebook.type("global_norm", places.WRONG_ANSWER)
    notebook.run("global_norm")
    output = notebook.run("global_norm-value")
    expect(output).to_contain_text(re.compile(r"Expected\s+7\.74.*Hint.*separate norms", re.S))
    expect(output).not_to_contain_text("Traceback")
    notebook.save()

    notebook.type("global_norm", places.RIGHT_ANSWER)
    notebook.run("global_norm")
    expect(notebook.run("global_norm-value")).to_contain_text("✓ Passed: three arrays of ones")
    notebook.type(WRITTEN, "Clipping by norm keeps the direction.")
    notebook.save()

    report = notebook.run("hand-in")
    expect(report).to_contain_text(re.compile(r"✓ global_norm\s+(\d) of \1 check cells passed"))
    expect(report).to_contain_text(re.compile(r"clip_scale\s+not answered yet"))
    expect(report).not_to_contain_text("Warnings")

    page.locator(".jp-NotebookPanel-toolbar").get_by_text("Validate").click()
    validation = page.locator("#validation-message")
    expect(validation).to_contain_text("clip_scale is not answered yet")
    expect(validation).not_to_contain_text('kit.check("global_norm"')
    page.locator(".jp-Dialog").get_by_role("button", name="OK").click()

    panel = assignment_list(page)
    panel.get_by_role("button", name="Submit").click()
    expect(panel.locator("#submitted_assignments_list")).to_contain_text("UTC")


def grade_and_mark(formgrader, address):
    press(formgrader, "collect")
    formgrader.goto(address(f"formgrader/manage_submissions/{ASSIGNMENT}"))
    press(formgrader, "autograde")
    formgrader.goto(address(f"formgrader/gradebook/{ASSIGNMENT}/{ASSIGNMENT}"))
    link = formgrader.locator("a", has_text="Submission #1")
    link.click()
    expect(formgrader.get_by_text("Clipping by norm keeps the direction.")).to_be_visible()
    formgrader.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    for field, text in ((f"#{WRITTEN}", "1.5"), (f"#{WRITTEN}-comment", COMMENT)):
        with formgrader.expect_response(lambda response: response.request.method == "PUT"):
            formgrader.locator(field).fill(text)
            formgrader.locator(field).blur()
    formgrader.goto(address("formgrader"))
    press(formgrader, "generate-feedback")
    press(formgrader, "release-feedback")


def open_feedback(page):
    panel = assignment_list(page)
    panel.locator("#refresh_assignments_list").click()
    expect(panel).to_contain_text("feedback available to fetch")
    panel.get_by_role("button", name="Fetch Feedback").click()
    panel.get_by_text("(view feedback)").click()
    page.locator(".jp-DirListing-item", has_text=f"{ASSIGNMENT}.html").dblclick()
    return page.frame_locator(".jp-HTMLViewer iframe").locator("body")


def test_a_week_from_release_to_feedback(machine):
    instructor, student, instructors_address, students_address, browser = machine
    assert "No module named" in student.run("grader.course", check=False)

    formgrader = browser.new_page()
    formgrader.goto(instructors_address("formgrader"))
    press(formgrader, "release")
    expect(formgrader.locator("td.status")).to_have_text("released")

    page = lab.open_lab(browser, students_address("lab"))
    work_and_submit(page)
    grade_and_mark(formgrader, instructors_address)

    feedback = open_feedback(page)
    for text in (STUDENT, "math.hypot", "clip_scale is not answered yet", COMMENT):
        expect(feedback).to_contain_text(text)
    instructor.run("grader", "export", ASSIGNMENT, "--format", "json", "-o", "marks.json")
    (result,) = json.loads((instructor.folder / "marks.json").read_text())
    norm = result["questions"]["global_norm"]
    assert result["score"] == norm["score"] + 1.5 == norm["max_score"] + 1.5
