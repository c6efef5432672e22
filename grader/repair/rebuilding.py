"""Rebuilding a submission: the release's cells in the release's order, with the student's work.

Nothing in the student's file decides which tests run or how, and a missing answer gets the
release's stub, never the solution.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode

from grader.assignment import code
from grader.assignment.form import SKIP_TAG, Form, Slot
from grader.kit.cells import grade_id
from grader.kit.hand_in import outline
from grader.marks import Flag
from grader.repair.matching import Matching, match
from grader.repair.reading import ran_without_error


@dataclass
class Piece:
    """A cell of the rebuilt notebook."""

    cell_type: str
    source: str
    slot: Slot | None = None  # None for a cell of the student's own
    question: str = ""
    attachments: dict[str, dict[str, str]] | None = None
    passed_when_saved: bool = False  # a test that the student ran, as it stands, without an error
    is_skipped: bool = False  # a cell of the student's own, tagged so
    may_be_elsewhere: bool = False  # an answer that could not be told from its neighbours


@dataclass
class Rebuilt:
    pieces: list[Piece] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    is_of_another_release: bool = False  # the instructor has changed cells since: no damage


def rebuild(form: Form, notebook: NotebookNode) -> Rebuilt:
    cells = notebook.cells
    matching = match(form, cells)
    own = _place_own_cells(form, cells, matching)
    rebuilt = Rebuilt(notes=_notes_on_the_whole(form, notebook, matching))
    given = {name for _, name in outline.released(notebook)}
    for index, slot in enumerate(form.slots):
        rebuilt.pieces += own[index]
        found = [cells[position] for position in matching.cells[index]]
        if slot.kind == "answer":
            _add_answer(rebuilt, slot, found, matching.borrowed.get(index))
            if index in matching.unplaced:
                rebuilt.notes[-1] = f"the answer cell {slot.name} is missing"
                rebuilt.pieces[-1].may_be_elsewhere = True
                doubt = f"cannot tell which of the unmarked cells answers {slot.name}, if any"
                rebuilt.flags.append(Flag("ambiguous", doubt))
            if index in matching.by_content and _has_ids(cells):
                rebuilt.notes.append(f"found the answer to {slot.name} in a cell without its id")
        elif slot.kind == "plain":
            _add_plain(rebuilt, slot, found)
        else:
            _add_locked(rebuilt, form, slot, found, not given or slot.name in given)
    rebuilt.pieces += own[len(form.slots)]
    rebuilt.is_of_another_release |= any(outline.is_untouched(cells[p]) for p in matching.dropped)
    return rebuilt


def _add_answer(
    rebuilt: Rebuilt, slot: Slot, found: list[NotebookNode], borrowed: str | None
) -> None:
    name, kind = slot.name, slot.cell.cell_type
    written = [cell for cell in found if not slot.is_untouched(cell.source)]
    sources = [cell.source for cell in written] + ([borrowed] if borrowed else [])
    # Of equal copies keep the last, since it is the last that counts.
    sources = list(dict.fromkeys(reversed(sources)))[::-1]
    if borrowed:
        rebuilt.notes.append(f"found the answer to {name} inside another cell")
    elif not found:
        rebuilt.notes.append(f"the answer cell {name} is missing, so it counts as not answered")
    if sources and len(written) < len(found) and _has_starter_code(slot):
        rebuilt.pieces.append(Piece(kind, slot.released, question=name))
    if any(cell.cell_type != kind for cell in found):
        rebuilt.notes.append(f"turned the answer cell {name} back into a {kind} cell")
    if sum(grade_id(cell) == name for cell in found) > 1 or len(sources) > 1:
        rule = "the last definition counts" if slot.is_code else "all of its text is kept"
        rebuilt.notes.append(f"the answer cell {name} appears more than once: {rule}")
    if slot.is_code and len(sources) > 1:
        rebuilt.flags.append(Flag("ambiguous", f"{name} has {len(sources)} different answers"))
        rebuilt.pieces += [Piece(kind, source, question=name) for source in sources[:-1]]
        sources = sources[-1:]
    pictures = {k: v for cell in written for k, v in cell.get("attachments", {}).items()}
    # Comments and docstrings leave a stub untouched, but a test or a marker may read them.
    source = "\n\n".join(sources) or (found[-1].source if found else slot.released)
    rebuilt.pieces.append(Piece(kind, source, slot, name, pictures or None))


def _has_starter_code(slot: Slot) -> bool:
    """Whether the stub binds names that an answer typed beside it may use."""
    asked = code.bound_names(slot.released, "definition") & slot.asks_for
    return slot.is_code and bool(code.bound_names(slot.released) - asked)


def _add_plain(rebuilt: Rebuilt, slot: Slot, found: list[NotebookNode]) -> None:
    only_imports = all(s.kind == "import" for s in code.statements(slot.released))
    if found and not slot.is_code and not code.same_text(found[0].source, slot.released):
        # It may be an older wording, or hold an answer that a marker should see.
        rebuilt.pieces.append(Piece(slot.cell.cell_type, found[0].source))
    elif found or not slot.is_code or only_imports:  # other code may have been edited on purpose
        rebuilt.pieces.append(Piece(slot.cell.cell_type, slot.cell.source, slot))


def _add_locked(
    rebuilt: Rebuilt, form: Form, slot: Slot, found: list[NotebookNode], was_given: bool
) -> None:
    what = f"{'test' if slot.kind == 'test' else 'read-only'} cell {slot.name}"
    known = (slot.released, slot.cell.source)
    edited = [c for c in found if not any(code.same_text(c.source, text) for text in known)]
    if not found and was_given:
        rebuilt.notes.append(f"restored the deleted {what}")
    elif not all(map(outline.is_untouched, edited)):
        rebuilt.notes.append(f"restored the {what}, which was edited")
    elif edited or not found:
        rebuilt.is_of_another_release = True
    elif any(cell.cell_type != slot.cell.cell_type for cell in found):
        rebuilt.notes.append(f"restored the type of the {what}")
    if len(found) > 1:
        rebuilt.notes.append(f"removed a copy of the {what}")
    tags = {tag for cell in found for tag in cell.metadata.get("tags", [])}
    if slot.kind == "test" and tags & {"skip-execution", "demo", "raises-exception"}:
        rebuilt.notes.append(f"ran the {what} although it was tagged to be skipped or excused")

    additions = [Piece("code", text) for cell in edited if (text := _additions(form, slot, cell))]
    restored = [Piece(slot.cell.cell_type, slot.cell.source, slot, slot.question)]
    restored[0].passed_when_saved = not edited and any(map(ran_without_error, found))
    rebuilt.pieces += additions + restored if slot.kind == "test" else restored + additions


def _additions(form: Form, slot: Slot, cell: NotebookNode) -> str:
    """Imports and helpers that were typed into a locked cell, which answers may rely on."""
    if not slot.is_code:
        return ""
    taken = code.bound_names(slot.cell.source) | {n for s in form.slots for n in s.asks_for} | {"_"}
    kinds = (
        ("import", "definition") if slot.kind == "test" else ("import", "definition", "constant")
    )
    added = (s for s in code.statements(cell.source) if s.kind in kinds and s.names - taken)
    return "\n".join(statement.text for statement in added)


def _place_own_cells(
    form: Form, cells: list[NotebookNode], matching: Matching
) -> dict[int, list[Piece]]:
    """For each slot, the student's own cells that go just before it.

    A cell stays where it was among the cells that are in order, and above every answer that it
    was above, since that answer may need it.
    """
    slot_of = matching.slot_of_cells()
    next_answer = [len(form.slots)] * (len(cells) + 1)
    for position in reversed(range(len(cells))):
        index = slot_of.get(position, -1)
        counts = index >= 0 and form.slots[index].kind == "answer"
        next_answer[position] = min(next_answer[position + 1], index if counts else len(form.slots))

    in_order = _in_order(form, matching)
    placed: dict[int, list[Piece]] = defaultdict(list)
    after = 0
    for position, cell in enumerate(cells):
        if position in slot_of:
            if in_order.get(slot_of[position]) == position:
                after = slot_of[position] + 1
        elif position not in matching.dropped and cell.source.strip():
            index = min(after, next_answer[position])
            # A set-up cell that was deleted or moved goes back above the cells that may use it.
            while (
                index < next_answer[position]
                and index not in in_order
                and not form.slots[index].question
            ):
                index += 1
            piece = Piece(cell.cell_type, cell.source, attachments=cell.get("attachments"))
            piece.is_skipped = SKIP_TAG in cell.metadata.get("tags", [])
            placed[index].append(piece)
    return placed


def _in_order(form: Form, matching: Matching) -> dict[int, int]:
    """The largest set of slots, answers above all, whose cells stand in the release's order."""
    chains: list[tuple[int, dict[int, int]]] = [(0, {-1: -1})]
    for index, slot in enumerate(form.slots):
        if matching.cells[index]:
            position = matching.cells[index][0]
            fitting = (chain for chain in chains if next(reversed(chain[1].values())) < position)
            weight, chain = max(fitting, key=lambda each: each[0])
            gain = len(form.slots) if slot.kind == "answer" else 1
            chains.append((weight + gain, {**chain, index: position}))
    return max(chains, key=lambda each: each[0])[1]


def _notes_on_the_whole(form: Form, notebook: NotebookNode, matching: Matching) -> list[str]:
    notes = []
    if form.questions and not _has_ids(notebook.cells):
        notes.append("the cells had lost their metadata, and were matched by their content")
    elif matching.by_content - {
        i for i, s in enumerate(form.slots) if s.kind in ("answer", "plain")
    }:
        notes.append("matched read-only cells that had lost their ids by their content")
    in_order = _in_order(form, matching)
    moved = [
        s.name
        for i, s in enumerate(form.slots)
        if s.name and matching.cells[i] and i not in in_order
    ]
    if moved:
        notes.append(f"moved cells back into place: {', '.join(moved)}")
    if strays := [p for p in matching.dropped if not outline.is_untouched(notebook.cells[p])]:
        notes.append(f"left out {len(strays)} test or demonstration cell(s) of another release")
    kernels = [nb.metadata.get("kernelspec", {}).get("name") for nb in (notebook, form.release)]
    if all(kernels) and kernels[0] != kernels[1]:
        notes.append("used the course's kernel in place of the one that the notebook names")
    return notes


def _has_ids(cells: list[NotebookNode]) -> bool:
    return any(map(grade_id, cells))
