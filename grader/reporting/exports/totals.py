"""Each student's scores across the course."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from grader.course import Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.names import index, name_key
from grader.gradebook.receipts import Receipt, load_receipts
from grader.gradebook.results import load_results
from grader.marks import StudentResult
from grader.reporting.exports import export_warnings
from grader.reporting.exports.spreadsheet import as_csv
from grader.reporting.wording import full_name

Term = dict[str, StudentResult]  # one person's, by assignment

_IDENTITY = ["student", "last_name", "first_name", "email"]
_TOTALS = ["score", "max_score", "percent"]


def export_totals(course: Course, format: str, output: Path) -> list[str]:
    """Write a row for each student, over the assignments handed in so far. Return warnings."""
    if format not in ("json", "csv"):
        raise GraderError(
            f"{format.capitalize()} makes its own totals: name an assignment, or use --format csv."
        )
    results = {
        name: load_results(course, name)
        for name in course.assignments()
        if any(os.path.isdir(course.submitted_dir(s, name)) for s in course.submitters(name))
    }
    if not results:
        raise GraderError("Nothing has been handed in yet: run `grader collect` first.")
    receipts = {name: load_receipts(course, name) for name in results}
    terms = _join(results, receipts)
    records = sorted(map(_record, terms), key=lambda record: record["student"])
    as_json = json.dumps(records, indent=2) + "\n"
    write_atomically(output, as_json if format == "json" else _table(records, list(results)))

    warnings = [
        f"{name}: {warning}"
        for name in results
        for warning in export_warnings([term[name] for term in terms])
    ]
    if any(result.score is None for term in terms for result in term.values()):
        warnings.append("Work with no score adds nothing to a total, but counts in its maximum.")
    if unsure := _unsure(terms, receipts):
        warnings.append(
            "These may be one person under several ids, so check their totals (collecting with "
            f"Moodle's worksheet as --roster settles it): {', '.join(unsure)}."
        )
    return warnings


def _join(
    results: dict[str, list[StudentResult]], receipts: dict[str, dict[str, Receipt]]
) -> list[Term]:
    """By address where Moodle's worksheet gave one: its downloads cannot tell namesakes apart."""
    addresses = {
        (name, student): receipt.email.casefold()
        for name, found in receipts.items()
        for student, receipt in found.items()
        if receipt.system == "moodle" and receipt.email
    }
    usual = index((student, address) for (_, student), address in addresses.items())
    people: dict[str, Term] = defaultdict(dict)
    for name, found in results.items():
        for result in sorted(found, key=lambda result: result.status == "missing"):
            known = usual.get(result.student, set())
            person = addresses.get((name, result.student)) or (
                next(iter(known)) if len(known) == 1 else result.student
            )
            if name not in people[person]:
                people[person][name] = result
            elif result.status != "missing":  # one address for two students
                people[result.student][name] = result
    terms = []
    for person, term in people.items():
        if len(usual.get(person, ())) > 1 and all(r.status == "missing" for r in term.values()):
            continue  # an id that two people have used, each of whom has a row
        first = next(iter(term.values()))
        blanks = {
            name: StudentResult(student=first.student, max_score=found[0].max_score)
            for name, found in results.items()
        }
        terms.append(blanks | term)
    return terms


def _who(term: Term) -> StudentResult:
    return min(term.values(), key=lambda result: result.status == "missing")


def _record(term: Term) -> dict[str, Any]:
    scores = [result.score for result in term.values() if result.score is not None]
    maximum = sum(result.max_score for result in term.values())
    return {
        **{column: getattr(_who(term), column) for column in _IDENTITY},
        "score": round(sum(scores), 6) if scores else None,
        "max_score": round(maximum, 6),
        "percent": round(100 * sum(scores) / maximum, 2) if scores and maximum else None,
        "assignments": {
            name: {
                "status": result.status,
                "score": None if result.score is None else round(result.score, 6),
                "max_score": result.max_score,
            }
            for name, result in term.items()
        },
    }


def _table(records: list[dict[str, Any]], assignments: list[str]) -> str:
    rows: list[list[object]] = [[*_IDENTITY, *assignments, *_TOTALS, "notes"]]
    for record in records:
        parts = record["assignments"]
        gaps = [f"{name}: {p['status']}" for name, p in parts.items() if p["score"] is None]
        who, totals = ([record[column] for column in group] for group in (_IDENTITY, _TOTALS))
        rows.append([*who, *(part["score"] for part in parts.values()), *totals, "; ".join(gaps)])
    return as_csv(rows)


def _unsure(terms: list[Term], receipts: dict[str, dict[str, Receipt]]) -> list[str]:
    if len(receipts) == 1:
        return []
    names = index((name_key(full_name(_who(term))), _who(term).student) for term in terms)
    shared = {name for name, students in names.items() if len(students) > 1}
    unsure = {
        result.student
        for term in terms
        for name, result in term.items()
        if (receipt := receipts[name].get(result.student)) and not receipt.email
        if receipt.anonymous or (receipt.system == "moodle" and name_key(receipt.name) in shared)
    }
    return sorted(unsure)
