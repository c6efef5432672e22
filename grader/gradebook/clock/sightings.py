"""When each hand-in in the exchange came, as that was judged when it was first seen.

The judgement is kept, since the file system forgets its evidence when a folder is copied.
"""

from dataclasses import dataclass
from typing import Literal

from grader.gradebook.store.documents import Documents


@dataclass
class Sighting:
    """Times are ISO 8601, UTC."""

    digest: str  # of the work
    claim: str  # the time that the student's account wrote; empty if that cannot be read
    time: str  # the one that counts
    latest: str  # it came no later than this


# One for each student. The keys are digests, of a folder's stamp, secret and work.
SIGHTINGS = Documents("sightings", dict[Literal["hand_ins"], dict[str, Sighting]])
# When this course first put an assignment into the exchange.
HANDED_OUT = Documents("handed-out", dict[Literal["time"], str])
