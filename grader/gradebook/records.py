"""Our own record of each graded submission, kept beside nbgrader's gradebook."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from grader.course import Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.marks import CellMark, Flag, Marks, QuestionMark, Status

FORMAT = 1


@dataclass
class Record:
    status: Status
    marks: Marks = field(default_factory=Marks)
    submitted: str = ""  # digest of the submitted folder
    attempt: str = ""  # digest of the last folder that was readable: the one in autograded/
    tests: str = ""  # the blueprint's digest
    marker: str = ""  # the marker's digest: tests, settings and software
    autograded: str = ""  # digest of the notebooks in autograded/
    timestamp: str | None = None  # of that attempt; ISO 8601, UTC
    timestamp_problem: str = ""
    stale_marks: list[str] = field(default_factory=list)  # manual marks on an earlier attempt


def load_record(course: Course, assignment: str, student: str) -> Record | None:
    path = _path(course, assignment, student)
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > FORMAT:
            raise GraderError(f"{path} was written by a newer gluon-course: upgrade this one.")
        marks = fields.pop("marks")
        marks["flags"] = [Flag(**flag) for flag in marks["flags"]]
        marks["questions"] = {
            key: QuestionMark(**{**mark, "cells": [CellMark(**cell) for cell in mark["cells"]]})
            for key, mark in marks["questions"].items()
        }
        return Record(marks=Marks(**marks), **fields)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None  # grading the submission again makes a new one


def save_record(course: Course, assignment: str, student: str, record: Record) -> None:
    fields = {"format": FORMAT, **dataclasses.asdict(record)}
    write_atomically(_path(course, assignment, student), json.dumps(fields))


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.state_dir / "records" / assignment / f"{student}.json"
