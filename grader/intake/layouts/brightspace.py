"""Brightspace: `USER-FOLDER - Full Name - Sep 24, 2024 926 PM/FILE`, or `... PM - FILE`."""

import re

from grader.intake.archive import Member
from grader.intake.clock import read_time
from grader.intake.uploads import Reading, Upload, find

# The date is the first field with two numbers in it: a name may hold " - " too.
_NAME = re.compile(
    r"(?P<student>(?P<user>\d+)-\d+ ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - )\D)*\d+(?:(?! - )\D)+\d(?:(?! - ).)*))(?: - (?P<file>.+))?"
)


def read(members: list[Member]) -> Reading:
    found, strays = find(_NAME, members)
    uploads = []
    for file, match in found:
        try:
            time, remark = read_time(match["time"]).isoformat(), ""
        except ValueError as reason:
            time, remark = "", f"Cannot read the time {match['time']!r}: {reason}."
        uploads.append(
            Upload(
                file,
                handle=match["user"],
                name=match["name"].strip(),
                attempt=match["time"],
                time=time,
                reply_prefix=match["student"] + (" - " if match["file"] else "/"),
                remark=remark,
            )
        )
    return uploads, strays
