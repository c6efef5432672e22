"""Sample submissions, put together from the known answers, for the demo and for benchmarks."""

import random
import re

from nbformat import NotebookNode

from grader.authoring.answers import Answer, load_answers
from grader.authoring.regions import CourseMarkers
from grader.course import Course
from grader.grading.blueprint import Blueprint, Form

_BLANK_SHARE = 0.15  # of the questions that a student cannot do
_CRASH_WEIGHT = 0.1  # against 1 for any other mistake
# Told by the diagnosis. An answer that hangs is never drawn: it would only measure the time limit.
_CRASHES = re.compile(r"kernel|crash|killed|out of memory", re.IGNORECASE)
_HANGS = re.compile(r"time limit|timed out|did not finish|endless", re.IGNORECASE)


def sample_notebooks(
    course: Course, blueprint: Blueprint, count: int, seed: int = 0
) -> list[dict[str, NotebookNode]]:
    """`count` submissions, each a notebook by name. No two have the same code. The nth sample
    student is equally able in every assignment, and does not depend on `count`."""
    answers = load_answers(course, blueprint.name)
    markers = CourseMarkers.of(course).solution
    samples = []
    for number in range(1, count + 1):
        ability = random.Random(f"{seed} {number}").triangular(0.15, 1.0, 0.85)
        draw = random.Random(f"{seed} {number} {blueprint.name}")
        notebooks = {}
        for name, form in blueprint.notebooks.items():
            cells, solutions = {}, form.solutions()
            for question in form.questions:
                if question.name not in solutions:
                    continue
                lines = solutions[question.name].split("\n")
                solution = "\n".join(line for line in lines if not markers.occur_in(line))
                if _is_prose(form, question.name):
                    cells[question.name] = _prose(draw, ability, solution, number)
                else:
                    code = _code(draw, ability, solution, answers.get(question.key, []))
                    code = code or _cell(form.release, question.name).source
                    cells[question.name] = f"# Sample submission {number}\n{code}"
            notebooks[name] = form.answered({key: text for key, text in cells.items() if text})
        samples.append(notebooks)
    return samples


def _code(draw: random.Random, ability: float, solution: str, answers: list[Answer]) -> str:
    """A right answer, a wrong one, or "" to leave the question as it was released."""
    if draw.random() < ability:
        return draw.choice([solution, *(answer.source for answer in answers if answer.right)])
    wrong = [a for a in answers if not a.right and not _HANGS.search(" ".join(a.diagnoses))]
    if not wrong or draw.random() < _BLANK_SHARE:
        return ""
    # In a real class a few mistakes are common and the rest are rare.
    weights = [
        (_CRASH_WEIGHT if _CRASHES.search(" ".join(answer.diagnoses)) else 1) / rank
        for rank, answer in enumerate(wrong, 1)
    ]
    return draw.choices(wrong, weights)[0].source


def _prose(draw: random.Random, ability: float, model: str, number: int) -> str:
    if draw.random() > ability + 0.3:
        return ""
    sentences = re.split(r"(?<=[.?!])\s+", model.strip())
    kept = [sentence for sentence in sentences if draw.random() < ability] or sentences[:1]
    return f"*Sample answer {number}.* {' '.join(kept)}"


def _is_prose(form: Form, name: str) -> bool:
    return _cell(form.master, name).cell_type != "code"


def _cell(notebook: NotebookNode, name: str) -> NotebookNode:
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)
