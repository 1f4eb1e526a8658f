"""Telling from the wrist alone that plain pads slide down a part which has stopped in its hole.

A part that goes in rubs on the walls unevenly, since it leans on them as it pleases. Pads that
slide on it press with a set grip, so they resist with one and the same force all the way.
"""

_BAND, _LEAST = 0.3, 4.0
"""N by which a level force may wander, and N under which a free part's is as level."""
_SLIDE = 0.003
"""m under a level force that count as a slide."""


class LevelPush:
    def __init__(self) -> None:
        self._since = self.force = 0.0

    def slides(self, depth: float, force: float) -> bool:
        """Given how deep the tool has got, and the force against it there."""
        if force < _LEAST or abs(force - self.force) > _BAND:
            self._since, self.force = depth, force
        return depth - self._since > _SLIDE
