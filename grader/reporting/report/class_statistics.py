"""How the scores are spread, and how each question did."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import correlation, fmean

from grader.marks import QuestionMark, StudentResult

_FEWEST_TO_COMPARE = 5
_MOST_BINS = 25


@dataclass(frozen=True)
class Bin:
    low: float  # a score of at least this, and below the next bin's
    students: int


@dataclass(frozen=True)
class Separation:
    """A question's marks against the same students' marks on the other questions."""

    correlation: float
    weaker: float  # the share of its points that the weaker third earned
    stronger: float
    students: int

    @property
    def verdict(self) -> str:
        if self.correlation >= 0.3:
            return "good"
        # In a small class, chance alone often gives a slightly negative value.
        return "reversed" if self.correlation * math.sqrt(self.students) < -1.65 else "weak"


@dataclass(frozen=True)
class QuestionSummary:
    name: str
    max_score: float
    outcomes: Counter[str]  # of "full", "part", "none", "blank" and "unmarked"
    mean: float | None
    separation: Separation | None

    @property
    def pass_rate(self) -> float | None:
        return None if self.mean is None else self.outcomes["full"] / self.marked

    @property
    def marked(self) -> int:
        return self.outcomes.total() - self.outcomes["unmarked"]


def histogram(scores: Sequence[float], max_score: float) -> list[Bin]:
    top = max(max_score, *scores)  # extra credit can pass the maximum
    widths = (step * 10**power for power in range(12) for step in (1, 2, 5))
    width = next(width for width in widths if top / width <= _MOST_BINS)
    counts = Counter(math.floor(score / width + 1e-9) for score in scores)
    return [Bin(n * width, counts[n]) for n in range(math.floor(top / width + 1e-9) + 1)]


def summarise_questions(graded: Sequence[StudentResult]) -> list[QuestionSummary]:
    keys = list(dict.fromkeys(key for result in graded for key in result.questions))
    # A question that is marked for only some of the class would make those look stronger.
    open_keys = {k for r in graded for k, q in r.questions.items() if q.awaits_marking}
    summaries = []
    for key in keys:
        marks = [result.questions[key] for result in graded if key in result.questions]
        left_out = open_keys | {key}
        scores = [
            (mark.score, sum(q.score for k, q in result.questions.items() if k not in left_out))
            for result in graded
            if (mark := result.questions.get(key)) and not mark.awaits_marking
        ]
        max_score, outcomes = marks[0].max_score, Counter(map(_outcome, marks))
        # While answers wait, the blank ones that got their 0 at once are no fair sample.
        known = any(outcomes[kind] for kind in ("full", "part", "none")) or key not in open_keys
        mean = fmean(own for own, _ in scores) if known else None
        summaries.append(
            QuestionSummary(key, max_score, outcomes, mean, _separation(scores, max_score))
        )
    return summaries


def _outcome(mark: QuestionMark) -> str:
    if mark.awaits_marking:
        return "unmarked"
    if not mark.answered and not mark.score:
        return "blank"
    return "full" if mark.score >= mark.max_score else "part" if mark.score else "none"


def _separation(scores: list[tuple[float, float]], max_score: float) -> Separation | None:
    """`scores` has each student's points on the question, and on the rest."""
    own, rest = ([round(pair[side], 6) for pair in scores] for side in (0, 1))
    if len(scores) < _FEWEST_TO_COMPARE or not max_score or 1 in (len(set(own)), len(set(rest))):
        return None
    ranked, third = sorted(rest), len(scores) // 3
    low, high = ranked[third - 1], ranked[-third]
    # Students who tie with a third's last member join it, unless the tie spans both thirds.
    weaker = [o for o, r in zip(own, rest, strict=True) if r <= low and r < ranked[-1]]
    stronger = [o for o, r in zip(own, rest, strict=True) if r >= high and r > ranked[0]]
    shares = (fmean(weaker) / max_score, fmean(stronger) / max_score)
    return Separation(correlation(own, rest), *shares, len(scores))
