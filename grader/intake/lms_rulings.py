"""What a roster says beyond who is who: Moodle's later dates, and whom Canvas has excused."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from grader.gradebook.clock.zone import to_utc
from grader.gradebook.names import id_key, squash, words
from grader.intake.clock import read_time
from grader.intake.sheets import Person, Sheet, moodle_columns

CANVAS_TITLE = re.compile(r"(.*\S)\s*[(（](\d+)[)）]")
NOT_SET = ("EX", "N/A")  # excused, and not assigned to this student

_DUE = (
    "Due date", "Extension due date", "Fälligkeitsdatum", "Abgabetermin", "Date de remise",
    "Date limite", "Fecha de entrega", "Data de entrega", "Termine consegne",
    "Uiterste inleverdatum",
)  # fmt: skip
# In any language, the only date in a status is that of "Extension granted until: DATE".
_EXTENDED = re.compile(
    r"[:：]\s([^:]*?\d[^:]*?\d[:.h]\d\d(?::\d\d)?(?![\d.])(?:\s*(?i:[ap]\.? ?m)\.?)?)"
)


def later_dates(
    sheet: Sheet, people: dict[str, Person], zone: tzinfo, problems: dict[str, str]
) -> dict[str, str]:
    """Each student's own due date in Moodle's worksheet. `problems` gets those not readable."""
    dates: dict[str, str] = {}
    for student, texts in _date_texts(sheet, people):
        for text in texts:
            try:
                date = to_utc(read_time(text), zone).isoformat()
                dates[student] = max(date, dates.get(student, ""))
            except ValueError as reason:
                problems[student] = (
                    f"Cannot read Moodle's date {text!r} in row {people[student].row.number} of "
                    f"{sheet.path.name}, as {reason}: if it is an extension, run `grader extend`."
                )
    return dates


def _date_texts(sheet: Sheet, people: dict[str, Person]) -> Iterator[tuple[str, list[str]]]:
    statuses = sheet.columns("Status") or range(1, moodle_columns(sheet)[0] or 0)
    due = sheet.columns(*_DUE)
    for student, person in people.items():
        cells = person.row.cells
        texts = [cells[column] for column in due if re.search(r"\d", cells[column])]
        for status in (cells[column] for column in statuses):
            unread = re.findall(r"(?i)extension granted[^:]*:?\s*(.*)", status)
            texts += _EXTENDED.findall(status) or unread
        yield student, texts


def canvas_columns(sheet: Sheet, assignments: list[str]) -> dict[str, int]:
    """The column of each assignment whose name leaves no doubt."""
    matches = enumerate(map(CANVAS_TITLE.fullmatch, sheet.header.cells))
    titles = {column: match[1] for column, match in matches if match}
    found = {}
    for name in assignments:
        topic = " ".join(word for word in words(name) if not word.isdecimal())
        fits = (
            [column for column, title in titles.items() if squash(title) == squash(name)]
            or [column for column, title in titles.items() if mentions(title, name)]
            or [
                column
                for column, title in titles.items()
                if mentions(title, topic) and not re.search(r"\d", title)
            ]
        )
        if len(fits) == 1:
            found[name] = fits[0]
    return {name: column for name, column in found.items() if [*found.values()].count(column) == 1}


def mentions(title: str, name: str) -> bool:
    wanted = {id_key(word) for word in words(name)}
    return bool(wanted) and wanted <= {id_key(word) for word in words(title)}
