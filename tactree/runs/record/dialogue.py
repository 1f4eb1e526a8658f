"""The operator of a replay, who says what the recorded one said, in the same tick."""

from collections.abc import Sequence
from itertools import zip_longest

from tactree.hal.operator import Operator, Question, Remark
from tactree.runs.record.differences import Side


class RecordedOperator:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._then: Sequence[Remark] = ()
        self._now: list[Remark] = []
        operator.attendants.append(self)
        operator.listener = self._now.append

    def cue(self, remarks: Sequence[Remark]) -> None:
        """Before each tick, with all that the record has for it."""
        self._then = remarks
        self._now.clear()
        if self._next("stop"):
            self._operator.request_stop()

    @property
    def present(self) -> bool:
        return self._next("unattended") is None

    def answer(self, question: Question) -> str | None:
        remark = self._next("answered")
        return remark.text if remark and remark.text in question.choices else None

    def other_remark(self) -> tuple[Side, Side] | None:
        """The first in which this tick's dialogue departs from the record's."""
        for then, now in zip_longest(map(str, self._then), map(str, self._now)):
            if then != now:
                nothing = "nothing further passes with the operator in this tick"
                return Side(then or nothing), Side(now or nothing)
        return None

    def _next(self, kind: str) -> Remark | None:
        coming = self._then[len(self._now) :]
        return coming[0] if coming and coming[0].kind == kind else None
