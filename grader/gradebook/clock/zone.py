"""The zone of a course that sets none: the one that it last used, or else this machine's."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from grader.course import Course
from grader.gradebook.store.documents import Db, Documents

ZONE = Documents("zone", dict[Literal["name"], str])


def default_zone(course: Course) -> str:
    return (ZONE.read(course, "") or {}).get("name") or machine_zone()


def record_zone(course: Course, zone: tzinfo, db: Db = None) -> None:
    """Once a date has been read in it, so that another machine reads that date alike."""
    ZONE.write(course, "", {"name": str(zone)}, db=db)


def machine_zone() -> str:
    try:
        name = str(tzlocal.reload_localzone())
    except (LookupError, ValueError, OSError):
        name = ""
    if not named_zone(name):  # the machine has rules without a name, so its offset must do
        hours = (datetime.now().astimezone().utcoffset() or timedelta()) / timedelta(hours=1)
        name = f"Etc/GMT{-round(hours):+}" if hours else "UTC"
    return "UTC" if name == "Etc/UTC" else name


def named_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def to_utc(moment: datetime, zone: tzinfo) -> datetime:
    """Naive UTC, as the gradebook holds times. `zone` is for a moment that has none."""
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def on_clock(utc: datetime, zone: tzinfo) -> datetime:
    """What a clock in this zone shows then."""
    return utc.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None)


def reread(utc: datetime, read_in: str, zone: tzinfo) -> datetime:
    """A time that was read off a clock as if in `read_in`, now that the clock is in `zone`.

    With no `read_in` it named its own zone, and stays."""
    if read_in in ("", str(zone)):
        return utc
    return to_utc(on_clock(utc, ZoneInfo(read_in)), zone)
