"""Moodle: `Full Name_PARTICIPANT_assignsubmission_file/FILE`, or the same without folders."""

import re

from grader.gradebook.names import squash
from grader.intake.archive import Member
from grader.intake.uploads import Reading, Upload, find

_NAME = re.compile(r"((.*?)(?:_(\d+))?)_assignsubmission_([a-z\d]+)(_?)(?P<file>.*)")
NO_NUMBER = "default"  # the hand-in of all who are in no group, the "Default group"
# What stands for the name under blind marking, in some of Moodle's languages.
_BLIND = re.compile(r"participante?s?|partecipante|teilnehmer(in)?|deelnemer|deltag[ae]re?")


def read(members: list[Member]) -> Reading:
    found, strays = find(_NAME, members)
    uploads = []
    for file, match in found:
        student, name, number, _, underscore, flat = match.groups()
        anonymous = bool(_BLIND.fullmatch(squash(name)))
        upload = Upload(
            file,
            handle=number or NO_NUMBER,
            name="" if anonymous else name.replace("_", " ").strip(),
            anonymous=anonymous,
            reply_prefix=f"{student}_assignsubmission_file{underscore}{'' if flat else '/'}",
        )
        uploads.append(upload)
    return uploads, strays
