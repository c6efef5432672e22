"""When two names are one group's: exactly in a table, and as an LMS respells them in a download."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from grader.gradebook.names import squash
from grader.gradebook.term.rulings import Group

GROUP_WORDS = {"group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep", "equipe", "equipo"}
GENERIC = re.compile("|".join(sorted(GROUP_WORDS, key=len, reverse=True)))
IN_SECTION = " / "  # between a section and a name that other sections use too

_NO_GROUP = re.compile(
    r"none|na|nan|null|tb[ad]|nogroup|noteam|keine(gruppe)?|unassigned|ungrouped|individual|alone"
    r"|not(in|amember|assigned).*|.*morethanonegroup.*"
)
_FORMULA_ERROR = re.compile(r"#?((REF|VALUE|NUM|DIV/0|SPILL|BEZUG|WERT|ERROR)!|NAME\?)")


def exact(name: str) -> str:
    """Only letter case and runs of spaces make no difference: "A+" is not "A-", nor 1.1 11."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_group(name: str) -> bool:
    is_dash = all(unicodedata.category(sign)[0] in "PZ" for sign in name)
    return not (is_dash or _FORMULA_ERROR.fullmatch(name) or _NO_GROUP.fullmatch(squash(name)))


def fitting(names: Iterable[str], groups: list[Group]) -> dict[str, list[Group]]:
    """The groups that each name may mean. One that several names resemble is its namesake's."""
    fits = {exact(name): next(filter(None, _likenesses(name, groups)), []) for name in names}
    claims = [id(group) for found in fits.values() for group in found]
    return {
        name: [
            group
            for group in found
            if len(found) > 1 or claims.count(id(group)) == 1 or exact(group.name) == name
        ]
        for name, found in fits.items()
    }


def respelt(name: str, groups: list[Group]) -> list[Group]:
    """The groups whose names Canvas, which drops all signs and spaces, would write so."""
    return [group for group in groups if squash(group.name) == squash(name) != ""]


def _likenesses(name: str, groups: list[Group]) -> Iterator[list[Group]]:
    yield [g for g in groups if exact(name) == exact(g.name) or name == g.folder]
    yield respelt(name, groups)
    yield [
        g for g in groups if GENERIC.sub("", squash(name)) == GENERIC.sub("", squash(g.name)) != ""
    ]
    yield [g for g in groups if _is_short_for(name, g.name.rpartition(IN_SECTION)[2])]


def _is_short_for(one: str, other: str) -> bool:
    """An LMS's "Project Group 3" may be the table's "3", but is not its "Lab Group 3"."""
    (*first, last), (*second, end) = (GENERIC.split(squash(name)) for name in (one, other))
    return last.lstrip("0") == end.lstrip("0") != "" and not (any(first) and any(second))
