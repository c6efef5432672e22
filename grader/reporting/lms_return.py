"""Packing feedback pages under the names by which an LMS knows whose they are."""

import io
import zipfile
from pathlib import Path

from grader.course import Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.receipts import load_receipts


def pack_feedback(course: Course, assignment: str, path: Path) -> list[str]:
    """Zip the pages that are in feedback/, and return warnings."""
    receipts = load_receipts(course, assignment)
    from_lms = any(receipt.reply_prefix for receipt in receipts.values())
    content, packed, by_hand, without = io.BytesIO(), 0, [], []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in course.submitters(assignment):
            pages = sorted(course.feedback_dir(student, assignment).glob("*.html"))
            prefix = receipts[student].reply_prefix if student in receipts else ""
            if not pages:
                without.append(student)
            elif from_lms and not prefix:
                by_hand.append(student)
            for page in pages:
                archive.writestr(
                    f"{prefix or f'{student}/'}feedback-{page.name}", page.read_bytes()
                )
                packed += 1
    if not packed:
        raise GraderError(f"There is no feedback to pack: run `grader feedback {assignment}`.")
    write_atomically(path, content.getvalue())

    warnings = []
    if without:
        warnings.append(f"No feedback page for {', '.join(without)}.")
    if by_hand:
        warnings.append(
            f"The LMS cannot place the pages of {', '.join(by_hand)}: send them yourself."
        )
    if any(receipt.system == "blackboard" for receipt in receipts.values()):
        warnings.append("Blackboard takes no zip of feedback: attach each page to its attempt.")
    return warnings
