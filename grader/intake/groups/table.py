"""A table of groups and their members, in the shapes in which people and LMSs save one."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook.names import squash, whole_number, words
from grader.intake.sheets import TITLES, Sheet, without_totals
from grader.intake.tables import Row, readings

GROUP_WORDS = {"group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep", "equipe", "equipo"}
_GROUP = re.compile(rf"(project|lab)?({'|'.join(GROUP_WORDS)})[sn]?(name|code|no|nr|number|id)?")
_MEMBER = re.compile(
    r"(group|team)?(member|student|partner|person|mitglied|membre|miembro)(s|er)?"
    r"(name|id|email|login|username)?s?[a-f]?\d*(name|id|email|login|username)?"
    r"|(name|id|email|login|username)(s|\d+)"
)
_NO_GROUP = re.compile(r"|none|na|nogroup|unassigned|not(in|amember).*|.*morethanonegroup.*")
_HEADER_WITHIN = 30  # rows


@dataclass
class Listed:
    """One person, or with only a `text`, perhaps several."""

    row: int
    group: str
    text: str = ""  # an id, a login, an address or a name: the table does not say which
    canvas_id: str = ""
    logins: list[str] = field(default_factory=list)
    email: str = ""
    name: str = ""

    def __str__(self) -> str:
        return self.text or self.name or self.email or next(iter(self.logins), self.canvas_id)


@dataclass
class GroupTable:
    path: Path
    listed: list[Listed]
    has_header: bool = True
    notes: list[str] = field(default_factory=list)


def read_groups(path: Path, encoding: str | None = None) -> GroupTable:
    notes: list[str] = []
    tables = [without_totals(rows) for rows in readings(path, notes, encoding)]
    headed = [
        (columns, rows[place], rows[place + 1 :])
        for rows in tables
        for place in range(min(len(rows), _HEADER_WITHIN))
        if (columns := _columns(rows[place]))
    ]
    if headed:
        columns, header, rows = max(headed, key=lambda each: sum(map(len, each[0].values())))
        rows = [row for row in rows if row.cells != header.cells]
        listed = _under_header(columns, len(header.cells), rows)
    else:
        filled = [[row for row in rows if sum(map(bool, row.cells)) > 1] for rows in tables]
        listed = _bare(max(filled, key=len, default=[]))
    if _is_named_once(listed):
        notes.append(f"In {path}, a row with no group was taken to be of the group above it.")
        for above, each in zip(listed, listed[1:], strict=False):
            each.group = each.group or above.group
    listed = [each for each in listed if is_group(each.group)]
    if not listed:
        raise GraderError(
            f"Found no groups in {path}: give a table with the columns Group and Member."
        )
    return GroupTable(path, listed, bool(headed), notes)


def group_column(sheet: Sheet) -> int | None:
    """Moodle's worksheet has one if, and only if, students hand in as groups."""
    return sheet.column(*GROUP_WORDS) if sheet.system == "moodle" else None


def is_group(name: str) -> bool:
    return not _NO_GROUP.fullmatch(squash(name))


def _columns(header: Row) -> dict[str, list[int]] | None:
    titles = list(enumerate(map(squash, header.cells)))
    found = {
        role: [column for column, title in titles if title in names.split()]
        for role, names in (TITLES | {"canvas": "canvasuserid canvasid"}).items()
    }
    known = {column for columns in found.values() for column in columns}
    members = [column for column, title in titles if _MEMBER.fullmatch(title)]
    # "Student" says no more than "Member" does, and "Student ID" does.
    found["member"] = [c for c in members if c not in known or titles[c][1] == "student"]
    found["name"] = [column for column in found["name"] if column not in found["member"]]
    groups = [column for column, title in titles if _GROUP.fullmatch(title)]
    found["group"] = sorted(groups, key=lambda column: titles[column][1].endswith("id"))[:1]
    people = sum(map(len, found.values())) - len(found["group"])
    if found["group"]:
        return found if people else None
    is_all_members = len(found["member"]) == sum(map(bool, header.cells)) > 1
    return found if is_all_members else None


def _under_header(columns: dict[str, list[int]], width: int, rows: list[Row]) -> list[Listed]:
    details = [c for role, each in columns.items() if role not in ("group", "member") for c in each]
    listed = []
    for row in rows:
        cells = {
            role: [text for column in each if (text := _cell(row, column))]
            for role, each in columns.items()
        }
        group = "".join(cells["group"]) if columns["group"] else f"row {row.number}"
        beyond = [text for column in range(width, len(row.cells)) if (text := _cell(row, column))]
        if len(columns["member"]) > 1 or len(columns["member"] + details) == 1:
            texts = [_cell(row, c) for c in columns["member"] or details] + beyond
            listed += [Listed(row.number, group, text) for text in texts if text]
            continue
        names = [*cells["first"], *(cells["last"] or cells["name"])] if cells["first"] else []
        each = Listed(
            row.number,
            group,
            text="".join(cells["member"]),
            canvas_id="".join(cells["canvas"][:1]),
            logins=cells["login"] + cells["id"],
            email="".join(cells["email"][:1]),
            name=" ".join(names or cells["name"][:1] or cells["last"]),
        )
        listed += [each] if str(each) else []
    return listed


def _bare(rows: list[Row]) -> list[Listed]:
    """With no header: the group and then its members, or a member and then their group."""
    lines = {
        row.number: [_cell(row, c) for c in range(len(row.cells)) if row.cells[c]] for row in rows
    }
    if all(len(cells) == 2 for cells in lines.values()):
        firsts, seconds = ({cells[side] for cells in lines.values()} for side in (0, 1))
        if len(seconds) < len(firsts) == len(lines) or all(map(sounds_like_group, seconds)):
            lines = {number: cells[::-1] for number, cells in lines.items()}
    return [
        Listed(n, group, text) for n, (group, *texts) in lines.items() for text in texts if text
    ]


def sounds_like_group(name: str) -> bool:
    return any(word.rstrip("0123456789") in GROUP_WORDS for word in words(name))


def _cell(row: Row, column: int) -> str:
    text = whole_number("".join(row.cells[column : column + 1]).removeprefix("#"))
    return "" if text == "-" else text


def _is_named_once(listed: list[Listed]) -> bool:
    """As with merged cells. Where names repeat, a row with none is a student with no group."""
    named = {each.row: squash(each.group) for each in listed if each.group}
    has_gaps = bool(listed and listed[0].group) and any(not each.group for each in listed)
    return has_gaps and len(set(named.values())) == len(named)
