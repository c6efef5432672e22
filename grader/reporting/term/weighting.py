"""The `c.Totals` section of nbgrader_config.py, and a student's total by it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitlets import Dict, Float, Integer, List, TraitError, Unicode
from traitlets.config import Configurable

from grader.course import CONFIG_FILE, Course
from grader.errors import GraderError, suggestion
from grader.gradebook.term.finality import NO_DUE_DATE
from grader.marks import StudentResult

NOT_DUE = "not yet due"


class Totals(Configurable):
    weights = Dict(
        value_trait=Float(), help="Each assignment's part of the total. Default: its points."
    ).tag(config=True)
    drop_lowest = Integer(0, min=0, help="How many of a student's lowest to leave out.").tag(
        config=True
    )
    never_drop = List(Unicode(), help="Assignments that count however low.").tag(config=True)
    behind_percent = Float(50, min=0, max=100, help="Below this, a student is behind.").tag(
        config=True
    )

    @classmethod
    def of(
        cls, course: Course, weights: Sequence[str] = (), drop_lowest: int | None = None
    ) -> "Totals":
        """The course's settings, under those of the command line. `weights` are NAME=NUMBER."""
        known = cls.class_trait_names(config=True)
        try:
            for name in course.config.get("Totals", {}):
                if name not in known:
                    raise TraitError(f"c.Totals has no {name}{suggestion(name, known)}.")
            totals = cls(config=course.config)
            totals.weights = {course.require(str(n)): w for n, w in totals.weights.items()}
            totals.never_drop = list(map(course.require, totals.never_drop))
        except (TraitError, GraderError) as error:
            raise GraderError(f"Correct c.Totals in {CONFIG_FILE}: {error}") from error
        for text in weights:
            name, _, number = text.rpartition("=")
            try:
                totals.weights[course.require(name or text)] = float(number.removesuffix("%"))
            except ValueError:
                raise GraderError(f"Cannot read the weight {text!r}: write NAME=20.") from None
        for name, weight in totals.weights.items():
            if not 0 <= weight < math.inf:
                raise GraderError(f"The weight of {name} is {weight:g}: give a number from 0 up.")
        totals.drop_lowest = totals.drop_lowest if drop_lowest is None else drop_lowest
        return totals

    def require_weights(self, assignments: Sequence[str]) -> None:
        if self.weights and (unweighted := [n for n in assignments if n not in self.weights]):
            raise GraderError(
                f"Some assignments have a weight, but not {', '.join(unweighted)}: give each one "
                "in c.Totals.weights or with --weight, and 0 to leave it out."
            )

    def total(self, term: Mapping[str, StudentResult]) -> "Total":
        weights = {
            name: self.weights.get(name, 0.0) if self.weights else result.max_score
            for name, result in term.items()
        }
        left_out = {
            name: "excused" if result.excused else "not counted" if result.is_due else NOT_DUE
            for name, result in term.items()
            if result.excused or not (weights[name] and result.max_score and result.is_due)
        }
        # Before the lowest are dropped, since a mark that changes may change which those are.
        not_final = [
            f"{name}: {reason}"
            for name, result in term.items()
            for reason in result.not_final
            if name not in left_out or reason == NO_DUE_DATE
        ]
        shares = {n: (r.score or 0.0) / r.max_score for n, r in term.items() if n not in left_out}
        # Of two that are equally low, the student gains more by losing the heavier.
        lowest = sorted(
            (name for name in shares if name not in self.never_drop),
            key=lambda name: (round(shares[name], 9), -weights[name]),
        )
        for name in lowest[: min(self.drop_lowest, len(shares) - 1)]:
            left_out[name] = "dropped as lowest"
            del shares[name]
        scores = [score for name in shares if (score := term[name].score) is not None]
        earned = sum(weights[name] * share for name, share in shares.items())
        return Total(
            sum(scores) if scores else None,
            sum((term[name].max_score for name in shares), 0.0),
            100 * earned / sum(weights[name] for name in shares) if scores else None,
            weights,
            left_out,
            not_final,
        )


@dataclass(frozen=True)
class Total:
    score: float | None  # the points of what counts, unweighted
    max_score: float
    percent: float | None  # weighted
    weights: dict[str, float]
    left_out: dict[str, str]  # by assignment, why
    not_final: list[str]  # why it is provisional
