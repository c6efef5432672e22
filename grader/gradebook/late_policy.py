"""The `c.Deadlines` section of nbgrader_config.py, and the times and periods written in it."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Dict, Float, TraitError, Unicode
from traitlets.config import Configurable

from grader.course import CONFIG_FILE, Course
from grader.errors import GraderError

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?))?\s*(\S*)")
_PERIOD = re.compile(r"\s*(\d{1,4}(?:\.\d+)?)\s*(w|weeks?|d|days?|h|hours?|m|min|minutes?)\b\s*")
_UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes"}


class Deadlines(Configurable):
    timezone = Unicode(
        help="The zone of the LMS's clock and of due dates that name none, as 'Europe/Paris'."
    ).tag(config=True)
    due = Dict(help="Due dates: {'04-clipping': '2027-03-01 17:00'}.").tag(config=True)
    grace_minutes = Float(0, min=0, help="Lateness that costs nothing.").tag(config=True)
    percent_per_day = Float(
        None, min=0, max=100, allow_none=True, help="Of the maximum, for each day begun."
    ).tag(config=True)
    cap_percent = Float(100, min=0, max=100, help="The most that lateness costs.").tag(config=True)
    extensions = Dict(
        value_trait=Dict(), help="A period or a date: {'04-clipping': {'STUDENT': '2 days'}}."
    ).tag(config=True)

    @classmethod
    def of(cls, course: Course) -> "Deadlines":
        known = cls.class_trait_names(config=True)
        try:
            for name in course.config.get("Deadlines", {}):
                if name not in known:
                    raise TraitError(f"c.Deadlines has no {name}, only {', '.join(known)}.")
            settings = cls(config=course.config)
        except TraitError as error:
            raise GraderError(f"Correct this setting in {CONFIG_FILE}: {error}") from error
        if settings.timezone and not _named_zone(settings.timezone):
            raise GraderError(
                f"c.Deadlines.timezone in {CONFIG_FILE} is {settings.timezone!r}, which is no "
                "time zone: give a name such as 'America/New_York'."
            )
        for name in [*settings.due, *settings.extensions]:
            if not course.source_dir(str(name)).is_dir():
                raise GraderError(
                    f"c.Deadlines in {CONFIG_FILE} names {name!r}, which is no assignment: "
                    f"choose one of {', '.join(course.assignments())}."
                )
        return settings

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else UTC

    def show(self, moment: datetime) -> str:
        """A naive UTC time, as the course's clock shows it."""
        local = moment.replace(tzinfo=UTC).astimezone(self.zone)
        return f"{local:%Y-%m-%d %H:%M:%S %Z}"


@dataclass(frozen=True)
class Policy:
    grace_minutes: float
    percent_per_day: float | None  # None leaves the penalty to nbgrader's late plugin
    cap_percent: float

    def forgives(self, lateness: timedelta) -> bool:
        return lateness.total_seconds() <= 60 * self.grace_minutes

    def percent(self, lateness: timedelta) -> float:
        days = math.ceil(lateness / timedelta(days=1))
        return min(self.cap_percent, days * (self.percent_per_day or 0))


def to_utc(moment: datetime, zone: tzinfo) -> datetime:
    """Naive UTC, as the gradebook holds times. `zone` is for a moment that has none."""
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def parse_due(text: str, zone: tzinfo) -> datetime:
    """A due date in naive UTC. A date alone means the end of that day."""
    problem = GraderError(
        f"Cannot read the date {text!r}: write it as '2027-03-01 17:00', followed if need be by "
        "a zone such as Europe/Paris or +01:00."
    )
    match = _MOMENT.fullmatch(text.strip())
    if not match:
        raise problem
    day, clock, suffix = match.groups()
    hour, rest = (clock or "23:59:59").split(":", 1)
    named = _named_zone(suffix)
    if suffix and not named and suffix[0] not in "+-Z":
        raise problem
    try:
        moment = datetime.fromisoformat(f"{day} {hour:0>2}:{rest}{'' if named else suffix}")
        return to_utc(moment, named or zone)
    except (ValueError, OverflowError):
        raise problem from None


def parse_extension(text: str, zone: tzinfo) -> timedelta | datetime:
    """A period such as "2 days" or "1d 12h", or a new due date."""
    if _MOMENT.match(text.strip()):
        return parse_due(text, zone)
    if not text.strip() or _PERIOD.sub("", text.lower()):
        raise GraderError(
            f"Cannot read the extension {text!r}: give a period such as '2 days' or '36 hours', "
            "or a date such as '2027-03-03 17:00'."
        )
    parts = _PERIOD.findall(text.lower())
    return sum((timedelta(**{_UNITS[unit[0]]: float(n)}) for n, unit in parts), timedelta())


def _named_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
