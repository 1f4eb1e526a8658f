"""Where on a ball a force acts, which gives a surface's normal whatever the friction.

A point contact has no torque of its own, so it lies on the wrench's line of action, at the place
where that line enters the ball.
"""

from typing import NamedTuple

import numpy as np

from tactree.core.geometry import Pose, Wrench, cross, norm
from tactree.core.quantities import Array

_STEEPEST = np.radians(86)
"""Anything steeper is a wall, which has no one height."""
_MOST_FRICTION = np.radians(50)
"""A force further from the normal than this is not that of one contact on the ball."""


class Contact(NamedTuple):
    away: Array
    """The direction in which to leave it."""
    touch: Array | None
    """Its x, y, z, dz/dx and dz/dy, with NaN for slopes that were not felt. None on a wall."""


def _centre(tool: Pose, radius: float) -> Array:
    """The middle of a ball that ends at the tool point."""
    return tool.position - radius * tool.axis("z")


def _normal(tool: Pose, wrench: Wrench, radius: float) -> Array | None:
    """Out of the surface, or None if no contact on the ball explains the wrench."""
    along, size = wrench.force / wrench.magnitude, wrench.magnitude
    torque = wrench.at(Pose(_centre(tool, radius))).torque
    aside = cross(along, torque) / size
    if norm(aside) >= radius * np.sin(_MOST_FRICTION):
        return None
    normal: Array = along * np.sqrt(1 - (norm(aside) / radius) ** 2) - aside / radius
    return normal


def read_contact(tool: Pose, wrench: Wrench, radius: float) -> Contact:
    """If no contact on a ball explains the wrench, it is taken to be at the tool point."""
    normal = _normal(tool, wrench, radius)
    away = wrench.force / wrench.magnitude if normal is None else normal
    if away[2] < np.cos(_STEEPEST):
        return Contact(away, None)
    if normal is None:
        return Contact(away, np.append(tool.position, (np.nan, np.nan)))
    point = _centre(tool, radius) - radius * normal
    return Contact(away, np.append(point, -normal[:2] / normal[2]))
