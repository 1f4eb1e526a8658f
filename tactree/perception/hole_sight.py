"""Where a hole lies from a held part, going by two wrist cameras."""

from collections.abc import Sequence
from math import degrees, radians
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from tactree.core.geometry import Pose
from tactree.hal.camera import Image, Intrinsics
from tactree.perception.insertion_policy import POLICY, InsertionPolicy
from tactree.perception.models import SHIPPED, Model, load_model

KIND = "insertion"
_MOUNT_TOLERANCE = 0.003, radians(2)
"""How far a camera may stand from where it stood in training."""
_FOCAL_TOLERANCE = 0.05


class Mounted(Protocol):
    """A camera's frame, or its entry in a cell."""

    @property
    def mount(self) -> Pose: ...
    @property
    def intrinsics(self) -> Intrinsics: ...


def describe_camera(mount: Pose, intrinsics: Intrinsics) -> dict[str, Any]:
    """What a model remembers of each camera that it was trained with."""
    size = [intrinsics.width, intrinsics.height]
    return {"mount": mount.matrix.tolist(), "size": size, "focal_length": intrinsics.fy}


class HoleSight:
    def __init__(self, model: Path | None = None) -> None:
        """By default the shipped model. Raises `InputError` if the file is no insertion model."""
        self._model = load_model(model or SHIPPED / "insertion.onnx", KIND)
        self._cameras = self._model.understood(_cameras_of)
        self.policy = InsertionPolicy(self._model) if POLICY in self._model.about else None
        """What steers the part instead, in a model of the paper's method."""

    def mismatch(self, frames: Sequence[Mounted]) -> str | None:
        """How the left and the right camera differ from those that the model was trained with."""
        for (name, trained), frame in zip(self._cameras.items(), frames, strict=True):
            if difference := _difference(trained, frame):
                return (
                    f"{self._model.path.name} was trained with another {name} camera: {difference}"
                )
        return None

    def locate(self, left: Image, right: Image) -> Pose:
        """The hole's mouth in the frame of the part's underside, z up."""
        *position, yaw = self._model.run("error", pictures=np.stack((left, right))).tolist()
        return Pose(position).rotated((0, 0, yaw))


class _Trained(NamedTuple):
    mount: Pose
    size: tuple[int, int]
    focal_length: float


def _cameras_of(model: Model) -> dict[str, _Trained]:
    model.require_outputs("action" if POLICY in model.about else "error")
    cameras = {}
    for name, each in model.about["cameras"].items():
        mount, (width, height) = Pose.from_matrix(np.array(each["mount"])), each["size"]
        cameras[name] = _Trained(mount, (width, height), float(each["focal_length"]))
    if len(cameras) != 2:
        raise ValueError("it needs a left and a right camera")
    return cameras


def _difference(trained: _Trained, frame: Mounted) -> str | None:
    given, mount = frame.intrinsics, trained.mount
    if (given.width, given.height) != trained.size:
        return "its pictures were {} × {} pixels".format(*trained.size)
    if abs(given.fy / trained.focal_length - 1) > _FOCAL_TOLERANCE:
        return f"its focal length was {trained.focal_length:.0f} pixels, not {given.fy:.0f}"
    distance, angle = mount.distance_to(frame.mount), mount.angle_to(frame.mount)
    if distance > _MOUNT_TOLERANCE[0] or angle > _MOUNT_TOLERANCE[1]:
        return f"it was mounted {distance * 1e3:.0f} mm and {degrees(angle):.0f}° from this one"
    return None
