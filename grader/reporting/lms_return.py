"""Packing feedback pages under the names by which an LMS knows whose they are."""

from pathlib import Path

from grader.course import Course
from grader.errors import GraderError
from grader.files import write_atomically, zipped
from grader.gradebook.receipts import load_receipts
from grader.gradebook.term.rulings import load_rulings


def pack_feedback(course: Course, assignment: str, path: Path) -> list[str]:
    """Zip the pages that are in feedback/, and return warnings."""
    receipts = load_receipts(course, assignment)
    from_lms = any(receipt.reply_prefix for receipt in receipts.values())
    packed: dict[str, bytes] = {}
    by_hand, without = [], []
    submitters, rulings = course.submitters(assignment), load_rulings(course, assignment)
    owners = {student: student for student in submitters}  # whose pages go under each id
    for group in (group for group in rulings.groups if set(group.ids) & set(submitters)):
        if group.folder in receipts and receipts[group.folder].reply_prefix:
            # The LMS gives what is returned to a group's hand-in to all of its members.
            sharing = [member for member in group.members if member not in submitters]
            sharing.sort(key=lambda member: member in rulings.excused)  # their page says so
            owners[group.folder] = next(iter(sharing), group.folder)
        elif group.members:
            owners.pop(group.folder, None)
            owners |= {member: member for member in group.members}
    for student, owner in owners.items():
        pages = sorted(course.feedback_dir(owner, assignment).glob("*.html"))
        prefix = receipts[student].reply_prefix if student in receipts else ""
        if not pages:
            without.append(student)
        elif from_lms and not prefix:
            by_hand.append(student)
        packed |= {f"{prefix or f'{student}/'}feedback-{p.name}": p.read_bytes() for p in pages}
    if not packed:
        raise GraderError(f"There is no feedback to pack: run `grader feedback {assignment}`.")
    write_atomically(path, zipped(packed))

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
