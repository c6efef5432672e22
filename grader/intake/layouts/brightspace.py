"""Brightspace: `USER-FOLDER - Full Name - Sep 24, 2024 926 PM/FILE`, or `... PM - FILE`."""

import re

from grader.intake.archive import Member
from grader.intake.clock import read_time
from grader.intake.uploads import Reading, Upload, find

# The date is the first field with two numbers in it: a name may hold " - " too.
_NAME = re.compile(
    r"(?P<student>(?P<user>\d+)-(?P<folder>\d+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - )\D)*\d+(?:(?! - )\D)+\d(?:(?! - ).)*))(?: - (?P<file>.+))?"
)


def read(members: list[Member]) -> Reading:
    found, strays = find(_NAME, members)
    users, folders, names = ({match[g] for _, match in found} for g in ("user", "folder", "name"))
    # The order of the two numbers is not documented, and a mistake would merge the whole class.
    swapped = len(users) == 1 and len(folders) > 1 and len(names) > 1
    uploads = []
    for file, match in found:
        try:
            time, remark = read_time(match["time"]).isoformat(), ""
        except ValueError as reason:
            time, remark = "", f"Cannot read the time {match['time']!r}: {reason}."
        upload = Upload(
            file,
            handle=match["folder" if swapped else "user"],
            name=match["name"].strip(),
            attempt=match["time"],
            time=time,
            reply_prefix=match["student"] + (" - " if match["file"] else "/"),
            remark=remark,
        )
        uploads.append(upload)
    return uploads, strays
