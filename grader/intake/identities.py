"""Student ids: safe as folder names, and the same from one assignment to the next."""

import re
from collections import Counter
from itertools import chain, count

from nbgrader.api import Student

from grader.gradebook.names import id_key, index, name_key, squash, words
from grader.gradebook.receipts import Receipt

_SAFE = re.compile(r"[A-Za-z\d](?:[\w.@-]{0,62}[A-Za-z\d])?", re.ASCII)


def slug(text: str) -> str:
    return "-".join(words(text))[:40].strip("-")


def _lasting(receipt: Receipt) -> bool:
    """Whether the LMS will use the same handle in the next assignment."""
    return bool(receipt.handle) and receipt.system != "moodle" and not receipt.anonymous


class Registry:
    """Everyone whom the course has met, and ids for those whom it has not."""

    def __init__(
        self, current: dict[str, Receipt], others: list[dict[str, Receipt]], students: list[Student]
    ) -> None:
        self._current = {(r.system, r.handle): s for s, r in current.items() if r.handle}
        met = [pair for receipts in (*others, current) for pair in receipts.items()]
        self._handles = {(r.system, r.handle): s for s, r in met if _lasting(r)}
        self._owned = {s.casefold() for s, r in met if _lasting(r) and r.system != "folder"}
        self._emails = index((r.email.casefold(), s) for s, r in met if r.system == "moodle")
        self._addressed = {student for student, receipt in met if receipt.email}
        ids = {student.id for student in students} | {student for student, _ in met}
        aliases = [(student, student) for student in ids]
        aliases += [(alias, s) for s, r in met for alias in (*r.logins, r.email)]
        aliases += [(r.handle, s) for s, r in met if _lasting(r)]
        self._aliases = index(((slug(alias), student) for alias, student in aliases))
        self._ids = ids
        # Entered by the instructor, with nbgrader's own field for the LMS's id.
        entered = ids - {student for student, _ in met}
        self._entered = index(
            (id_key(s.lms_user_id or ""), s.id) for s in students if s.id in entered
        )
        # Known only from a roster that does not hold the LMS's handle.
        seen = {student for student, receipt in met if receipt.handle}
        listed = [(student, receipt) for student, receipt in met if student not in seen]
        self._listed = index((key, s) for s, r in listed for key in _clues(r))
        self._met = index((key, s) for s, r in met for key in _clues(r))
        self._shared_names = {
            name
            for receipts in (*others, current)
            for name, times in Counter(slug(r.name) for r in receipts.values()).items()
            if times > 1
        }
        self._taken = {student.casefold() for student in self._current.values()}
        self._given: set[str] = set()

    def assign(self, arrivals: list[Receipt]) -> list[str]:
        """An id for each. Those who can be recognised come first, so that none loses theirs."""
        names = Counter(slug(receipt.name) for receipt in arrivals)
        self._shared_names |= {name for name, times in names.items() if times > 1}
        ids = [self._give(self._recognise(receipt)) for receipt in arrivals]
        return [
            student or self._give(self._resemble(receipt)) or self._give(self._invent(receipt))
            for student, receipt in zip(ids, arrivals, strict=True)
        ]

    def cannot_follow(self, receipt: Receipt) -> bool:
        """Whether this may be a student of another assignment under another id."""
        shared = bool(receipt.name) and slug(receipt.name) in self._shared_names
        return receipt.system == "moodle" and shared and not receipt.email

    def cannot_place(self, row: Receipt) -> bool:
        """Whether a roster's row could be any of several known students, by its name alone."""
        by_id = row.handle or any(clue in self._met for clue in _clues(row, by_name=False))
        return not by_id and any(len(self._met.get(clue, ())) > 1 for clue in _clues(row))

    def _give(self, student: str) -> str:
        if not student or student.casefold() in self._given:
            return ""
        self._given.add(student.casefold())
        return student

    def _recognise(self, receipt: Receipt) -> str:
        key = (receipt.system, receipt.handle)
        if receipt.system == "folder" and receipt.handle in self._ids:
            return receipt.handle
        if student := self._current.get(key) or (_lasting(receipt) and self._handles.get(key)):
            return student
        if receipt.system == "moodle":
            return self._free(self._emails.get(receipt.email.casefold()))
        return self._free(self._entered.get(id_key(receipt.handle))) if _lasting(receipt) else ""

    def _resemble(self, receipt: Receipt) -> str:
        if receipt.system == "folder":  # named by hand, perhaps after a student of the LMS
            student, *others = self._aliases.get(slug(receipt.handle), [""])
            if student and not others:
                return student
        # A row of a roster may be anyone; an upload from a known student has been recognised.
        known = self._listed if receipt.handle else self._met
        clues = _clues(receipt, by_name=slug(receipt.name) not in self._shared_names)
        return next((self._free(known[clue]) for clue in clues if clue in known), "")

    def _free(self, students: set[str] | None) -> str:
        student, *others = students or [""]
        return "" if others or student.casefold() in self._taken else student

    def _invent(self, receipt: Receipt) -> str:
        base, by_name = _base(receipt)
        if by_name and receipt.handle and self._belongs_to_namesake(base, receipt):
            base = f"{base}-{receipt.handle}"
        names = chain([base], (f"{base}-{number}" for number in count(2)))
        used = (self._given, self._taken, self._owned)
        return next(name for name in names if not any(name.casefold() in ids for ids in used))

    def _belongs_to_namesake(self, base: str, receipt: Receipt) -> bool:
        other_address = bool(receipt.email) and base in self._addressed
        used = (self._shared_names, self._given, self._taken, self._owned)
        return other_address or any(base in names for names in used)


def _clues(receipt: Receipt, by_name: bool = True) -> list[str]:
    ids = [receipt.email, *receipt.logins, receipt.handle if _lasting(receipt) else ""]
    name = receipt.name or (receipt.handle if receipt.system == "folder" else "")
    *given, family = name.split() or [""]
    names = [name_key(name), squash("".join([family, *given]))] if by_name else []
    return [*map(id_key, filter(None, ids)), *(f"name {name}" for name in names if name)]


def _base(receipt: Receipt) -> tuple[str, bool]:
    """The id that the student would like, and whether only their name makes it theirs."""
    if receipt.anonymous:
        return f"{'anon' if receipt.system == 'canvas' else 'participant'}-{receipt.handle}", False
    if receipt.system == "canvas" and receipt.handle:
        return f"{squash(receipt.name)[:40]}-{receipt.handle}".lstrip("-"), False
    if receipt.system in ("moodle", "brightspace"):
        return slug(receipt.name) or "student", True
    label = receipt.handle or next(iter(receipt.logins), receipt.email.partition("@")[0])
    return label if _SAFE.fullmatch(label) else slug(label or receipt.name) or "student", False
