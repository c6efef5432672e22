"""Reading timestamp.txt. nbgrader takes '+0100' for 100 seconds, and crashes on a garbled one."""

import re
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz

from grader.course import Course
from grader.files import TIMESTAMP, write_atomically
from grader.text import short_text

# Hours east of UTC. CST, IST and BST each name several zones, so they are flagged, not guessed.
ZONES = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6,
    "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip


def exchange_zone(course: Course) -> tzinfo | None:
    """The zone in which the course's exchange stamps work, if it sets one."""
    sections = (course.config.get(name, {}) for name in ("ExchangeSubmit", "Exchange"))
    name = next((section["timezone"] for section in sections if "timezone" in section), None)
    return tz.gettz(name) if name else None


def read_stamp(folder: Path, home: tzinfo | None = None) -> tuple[str | None, str]:
    """The folder's time of handing in (ISO 8601, UTC), or else what is wrong with its stamp."""
    text = short_text(folder / TIMESTAMP)
    return (None, "") if text is None else stamp_time(text.strip(), home)


def stamp_time(
    text: str, home: tzinfo | None = None, unnamed: tzinfo = UTC
) -> tuple[str | None, str]:
    try:
        return parse_timestamp(text[:400], home, unnamed).isoformat(), ""
    except ValueError as error:
        return None, f"the timestamp {text[:60]!r} cannot be read ({error}), so lateness is unknown"


def write_stamp(folder: Path, utc: datetime) -> None:
    """In the one form that nbgrader reads right."""
    write_atomically(folder / TIMESTAMP, f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC")


def parse_timestamp(text: str, home: tzinfo | None = None, unnamed: tzinfo = UTC) -> datetime:
    """The moment in UTC, without a zone, as the gradebook stores it.

    A short name such as CST is first looked for in `home`. A stamp with no zone is in `unnamed`."""
    text = text.strip()
    if home and (short := re.fullmatch(r"(.*\d)\s+([A-Za-z]{3,5})", text)):
        shown = parse_timestamp(short[1])
        for fold in (0, 1):  # the name tells apart the two halves of an hour that comes twice
            local = shown.replace(tzinfo=home, fold=fold)
            if local.tzname() == short[2]:
                return local.astimezone(UTC).replace(tzinfo=None)
    # dateutil reads "UTC+1" the POSIX way, as west of Greenwich; people mean east.
    text = re.sub(r"\b(?:UTC|GMT)(?=[+-]\d)", "", text)
    named = re.search(r"\s([A-Za-z_]+(?:/[A-Za-z_+-]+)+)$", text)
    try:
        zone = ZoneInfo(named[1]) if named else unnamed
        text = text[: named.start()] if named else text
        # Two different defaults and both orders expose a missing part or a 01/02 date.
        first = parser.parse(text, default=datetime(2000, 1, 1, 0), tzinfos=_offset)
        year_first = bool(re.match(r"\d{4}", text))
        second = parser.parse(
            text, default=datetime(2004, 3, 3, 3), tzinfos=_offset, dayfirst=not year_first
        )
        if first != second:
            raise ValueError("it lacks a date or a time, or its day and month could be swapped")
        return first.replace(tzinfo=first.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
    except parser.ParserError:
        raise ValueError("it is not a date and time") from None
    except (OverflowError, ZoneInfoNotFoundError, OSError) as error:
        raise ValueError("its date or its time zone does not exist") from error


def _offset(name: str | None, seconds: int | None) -> tzinfo | int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in ZONES:
        raise ValueError(f"the time zone {name} is unknown or ambiguous")
    return int(ZONES[name] * 3600)
