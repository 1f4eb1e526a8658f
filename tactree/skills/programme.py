"""The legs that a playback is to play: all of them, or those that a halt has left over."""

from collections.abc import Hashable, Mapping
from math import degrees
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.perception.generalising import Leg, generalise, region_of, softened
from tactree.perception.motion_model import Phase
from tactree.perception.strokes import Stroke
from tactree.skills.correction import moved
from tactree.skills.paths import where
from tactree.skills.playback_plan import entry, standing

_NEAR_HALT = 0.02
"""m. A tool that has since been taken further away is most likely on another attempt."""


class Bookmark(NamedTuple):
    """Where a playback was halted."""

    title: Hashable
    """What tells that playback from others."""
    pose: Pose
    stance: Stroke | None
    """How the fingers must stand for it to go on."""
    legs: list[Leg]
    offset: Array
    """How far touch had corrected it."""


BOOKMARKS: WeakKeyDictionary[Arm, Bookmark] = WeakKeyDictionary()
"""One for each arm, until its next playback starts. An arm belongs to one run, and so does this."""


def compose(
    phases: Mapping[str, Phase],
    at: Pose | None,
    margins: tuple[float, float],
    start: Pose,
    soften: bool,
    goal: Pose | None = None,
) -> list[Leg]:
    """The phases in turn, each with its entry. Fails if any was not demonstrated near `at`.

    The last one ends at `goal`, if there is one.
    """
    legs: list[Leg] = []
    for name, phase in phases.items():
        region = region_of(phase)
        if at is not None and region and (objection := region.objection(at, *margins)):
            there = f"an object at {where(at)} and {round(degrees(at.yaw))}°"
            raise Failure("out_of_range", f'"{name}" cannot serve {there}: {objection}')
        own = generalise(phase, at, start, goal if name == list(phases)[-1] else None)
        first, *rest = map(softened, own) if soften else own
        origin = legs[-1].rows[-1] if legs else standing(start, first)
        legs += [entry(origin, first, first.stroke), first._replace(stroke=None), *rest]
    return legs


def resumed(arm: Arm, title: Hashable, resume: bool | None) -> list[Leg]:
    """What is left of this playback, with a way back to it. Empty if it is to start afresh."""
    bookmark, pose = BOOKMARKS.get(arm), arm.state.pose
    if bookmark is None or bookmark.title != title:
        return []
    if not (pose.distance_to(bookmark.pose) < _NEAR_HALT if resume is None else resume):
        return []
    # The correction goes on from where it was, so the way back starts without it.
    first, pose = bookmark.legs[0], moved(pose, -bookmark.offset)
    return [entry(standing(pose, first), first, bookmark.stance), *bookmark.legs]
