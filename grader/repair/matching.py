"""Recognising the cells of a submission: by id where that can be believed, or else by content."""

from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from rapidfuzz import fuzz

from grader.assignment import code
from grader.assignment.form import Form, Slot
from grader.kit.cells import grade_id

ALIKE = 70  # per cent of the text, for an edited copy of one of the release's cells


@dataclass
class Matching:
    """Both sides are positions: slots of the form, and cells of the submission."""

    cells: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    by_content: set[int] = field(default_factory=set)  # slots whose cell had no right id
    borrowed: dict[int, str] = field(default_factory=dict)  # answers typed into another slot's cell
    dropped: set[int] = field(default_factory=set)  # tests and demonstrations of another release
    recognised: int = 0  # questions that the submission shows a trace of
    foreign: int = 0  # answer cells of questions that the form does not have

    def slot_of_cells(self) -> dict[int, int]:
        return {cell: slot for slot, cells in self.cells.items() for cell in cells}


def match(form: Form, cells: list[NotebookNode]) -> Matching:
    return _Matcher(form, cells).match()


def belongs(form: Form, matching: Matching) -> bool:
    """Whether this is the form's notebook at all, and not another assignment's."""
    if not form.questions:
        return True
    mostly_other = matching.foreign > matching.recognised < len(form.questions) / 2
    return matching.recognised > 0 and not mostly_other


class _Matcher:
    def __init__(self, form: Form, cells: list[NotebookNode]) -> None:
        self._slots, self._cells = form.slots, cells
        self._found = Matching()
        self._free = dict(enumerate(cells))
        self._answers = [(i, slot) for i, slot in enumerate(form.slots) if slot.kind == "answer"]
        self._asked = {name for _, slot in self._answers for name in slot.asks_for}

    def match(self) -> Matching:
        self._match_by_id()
        self._match_by_text()
        for index, slot in self._answers:
            self._match_by_definition(index, slot)
        found = self._found
        traces = {self._slots[i].question for i in (*self._taken(), *found.borrowed)}
        found.recognised = len(traces - {""})
        self._match_by_likeness()
        for index, slot in self._answers:
            self._match_by_place(index, slot)
        for position, cell in self._free.items():
            roles = cell.metadata.get("nbgrader", {})
            known = any(slot.name == grade_id(cell) for slot in self._slots)
            found.foreign += bool(roles.get("solution")) and not known
            is_old_test = roles.get("grade") and not roles.get("solution")
            is_old_demo = roles.get("locked") and "demo" in cell.metadata.get("tags", [])
            if (is_old_test or is_old_demo) and not known:
                found.dropped.add(position)
        return found

    def _claim(self, index: int, position: int) -> None:
        cell = self._free.pop(position)
        self._found.cells[index] = sorted([*self._found.cells[index], position])
        if grade_id(cell) != self._slots[index].name:
            self._found.by_content.add(index)

    def _taken(self) -> list[int]:
        return [index for index, cells in self._found.cells.items() if cells]

    def _is_answered(self, index: int) -> bool:
        sources = (self._cells[position].source for position in self._found.cells[index])
        return not all(map(self._slots[index].is_untouched, sources))

    def _match_by_id(self) -> None:
        bearers = defaultdict(list)
        for position, cell in self._free.items():
            bearers[grade_id(cell)].append(position)
        for index, slot in enumerate(self._slots):
            if slot.kind != "plain":
                for position in self._believable(slot, bearers[slot.name]):
                    self._claim(index, position)

    def _believable(self, slot: Slot, positions: list[int]) -> list[int]:
        """Students copy a cell to get a new one, and the copy keeps the id."""
        sources = {position: self._cells[position].source for position in positions}
        if slot.kind != "answer":
            if len(positions) < 2:
                return positions
            return [p for p, source in sources.items() if _likeness(slot, source) >= ALIKE]
        defines = {p: code.bound_names(source) for p, source in sources.items() if slot.asks_for}
        if fitting := [p for p, names in defines.items() if names & slot.asks_for]:
            return fitting
        return [p for p in positions if not defines.get(p, set()) & self._asked]

    def _match_by_text(self) -> None:
        slots_by_text = defaultdict(list)
        for index, slot in enumerate(self._slots):
            for text in {" ".join(source.split()) for source in (slot.released, slot.cell.source)}:
                # Stubs such as "YOUR ANSWER HERE" tell nothing of whose they are.
                if text and (
                    slot.kind != "answer" or code.bound_names(slot.released) & slot.asks_for
                ):
                    slots_by_text[text].append(index)
        for position, cell in list(self._free.items()):
            if indices := slots_by_text.get(" ".join(cell.source.split())):
                empty = [index for index in indices if not self._found.cells[index]]
                # A plain cell may well be run twice; a copy of any other is only a copy.
                if empty or self._slots[indices[0]].kind != "plain":
                    self._claim((empty or indices)[0], position)

    def _match_by_definition(self, index: int, slot: Slot) -> None:
        if not slot.asks_for:
            return
        kinds = ("definition",) if code.bound_names(slot.solution, "definition") else ()
        candidates = [
            position
            for position, cell in self._free.items()
            if cell.cell_type == "code" and code.bound_names(cell.source, *kinds) & slot.asks_for
        ]
        tests = [i for i in self._taken() if self._slots[i].question == slot.name and i != index]
        places = [self._found.cells[i][0] for i in tests] or [len(self._cells)]
        if self._defines_its_answer(index):
            # A new definition between an answer and its tests is what the student tested.
            answer = self._found.cells[index][-1]
            chosen = [p for p in candidates if answer < p < min(places) and kinds and tests]
        else:
            # Below the question's tests a definition is an experiment, unless it is the only one.
            above = [p for p in candidates if p < max(places)]
            chosen = above or candidates or self._last_resort(slot)
        for position in chosen:
            self._claim(index, position)
        if not self._defines_its_answer(index):
            self._borrow(index, slot)

    def _last_resort(self, slot: Slot) -> list[int]:
        """The first cell that binds the answer's name without a def, or is code typed as text."""
        return [
            position
            for position, cell in self._free.items()
            if slot.name in code.bound_names(cell.source) & slot.asks_for
            and not isinstance(code.parse(cell.source), SyntaxError)
        ][:1]

    def _defines_its_answer(self, index: int) -> bool:
        slot = self._slots[index]
        sources = (self._cells[position].source for position in self._found.cells[index])
        return any(
            not slot.is_untouched(s) and code.bound_names(s) & slot.asks_for for s in sources
        )

    def _borrow(self, index: int, slot: Slot) -> None:
        """Take the answer out of a cell that it shares, as after merging two cells."""
        for position, other in sorted(self._found.slot_of_cells().items()):
            source = self._cells[position].source
            if other == index or not self._slots[other].is_code:
                continue
            original = {s.text for s in code.statements(self._slots[other].cell.source)}
            added = [s for s in code.statements(source) if s.text and s.text not in original]
            wanted = [s for s in added if s.kind == "definition" and s.names & slot.asks_for]
            if wanted and not slot.is_untouched("\n".join(s.text for s in wanted)):
                others = self._asked - slot.asks_for
                parts = [s.text for s in added if s.kind != "other" and not s.names & others]
                self._found.borrowed[index] = "\n\n".join(parts)

    def _match_by_likeness(self) -> None:
        """Prose that was reworded. Code that is not recognised is simply run as the student's."""
        for index, slot in enumerate(self._slots):
            if not slot.is_code and slot.kind != "answer" and not self._found.cells[index]:
                prose = (p for p, cell in self._free.items() if cell.cell_type != "code")
                scores = {p: _likeness(slot, self._cells[p].source) for p in prose}
                best = max(scores, key=scores.__getitem__, default=None)
                if best is not None and scores[best] >= ALIKE:
                    self._claim(index, best)

    def _match_by_place(self, index: int, slot: Slot) -> None:
        """An answer that defines nothing, such as a written one, is what stands in its place."""
        if self._is_answered(index) or index in self._found.borrowed:
            return
        same_id = [p for p, cell in self._free.items() if cell.get("id") == slot.cell.get("id", 0)]
        if self._found.cells[index] and slot.asks_for:
            return  # its stub is there, so the cells around it are scratch work
        above = max((i for i in self._taken() if i < index), default=None)
        start = -1 if above is None else self._found.cells[above][-1]
        others = (p for p, i in self._found.slot_of_cells().items() if i != index and p > start)
        between = [
            p for p in range(start + 1, min(others, default=len(self._cells))) if p in self._free
        ]
        fitting = [p for p in between if (self._cells[p].cell_type == "code") == slot.is_code]
        sharing = [i for i, _ in self._answers if i > index and not self._found.cells[i]]
        adjacent = index + 1 in sharing  # the next slot's answer stands in the same gap
        for position in same_id or (fitting[:1] if adjacent else fitting):
            if self._cells[position].source.strip():
                self._claim(index, position)


def _likeness(slot: Slot, source: str) -> float:
    return max(
        fuzz.ratio(source, text, score_cutoff=ALIKE) for text in (slot.released, slot.cell.source)
    )
