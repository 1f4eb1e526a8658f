"""Writing what was taught or measured into a user's cell file."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from tactree.cells.cell import Cell, Frame
from tactree.cells.files import is_shipped, read_layers
from tactree.cells.loading import load_cell
from tactree.core.document import Items, Node, Scalar, Table, as_text
from tactree.core.editing import Entangled, Value, with_value
from tactree.core.errors import InputError, Place
from tactree.core.files import replace_content, try_folder
from tactree.core.geometry import Pose
from tactree.core.problems import Problems, mistake
from tactree.core.quantities import Array
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.loads import Payload

Changes: TypeAlias = Mapping[tuple[str, ...], Value]
"""New values, each under the keys that lead to it."""


class CellFile:
    """A cell's own file. Saving keeps its comments and layout, and happens wholly or not at all.

    Work out the changes for any value and `preview` them before the robot moves, so that a file
    which cannot take them is refused then.
    """

    def __init__(self, cell: Cell, settings: Mapping[str, str] | None = None) -> None:
        assert cell.path is not None
        self.path, self._settings, self._place = cell.path, settings, Place(str(cell.path))
        if is_shipped(self.path):
            cure = f'write a file of your own with "extends: {cell.name}", and give that to --cell'
            raise mistake(Place(cell.name), f"a shipped cell cannot be changed; {cure}")
        if not os.access(self.path, os.W_OK):
            raise mistake(self._place, "this file is read-only; make it writable")
        with self._refusing():
            try_folder(self.path.resolve().parent)

    def payload_changes(self, sensor: str, payload: Payload) -> Changes:
        keys = ("devices", sensor, "payload")
        return {
            (*keys, "mass"): f"{payload.mass:.3f} kg",
            (*keys, "centre"): _in_units(payload.centre * 1e3, "mm"),
        }

    def frame_changes(self, name: str, pose: Pose) -> Changes:
        """For a pose in the base. A frame keeps its `parent` and its `grid`."""
        keys = ("frames", name)
        if isinstance(listed := self._node(keys), Items):
            raise mistake(listed.place, f"{name} is a list of poses; teach a frame of another name")
        # With no offset of its own, a frame stands where its parent does.
        frames = self.preview(self.pose_changes(keys, Pose())).frames
        if any(other != name and not self._node(("frames", other)) for other in frames):
            cause = 'a frame in place of "frames: null" brings back all that it removed'
            raise mistake(self._place, f"{cause}; remove them one by one, as in peg: null")
        return self.pose_changes(keys, origin_of(frames[name]).inverse() @ pose)

    def mount_changes(self, camera: str, mount: Pose) -> Changes:
        """A mounting keeps its `parent`."""
        keys = ("devices", camera, "mount")
        unmoved = self.preview(self.pose_changes(keys, Pose())).rig.devices[camera]
        return self.pose_changes(keys, cast(CameraSpec, unmoved).mount.inverse() @ mount)

    def pose_changes(self, keys: Sequence[str], pose: Pose) -> Changes:
        """For a pose under these keys, spelled as the one that is there, `parent` included."""
        position: dict[tuple[str, ...], Value]
        position = {(*keys, "position"): _in_units(pose.position * 1e3, "mm")}
        parent = self._node((*keys, "parent"), self._edited(position))
        if parent and parent.place.file != str(self.path):
            position |= _restated((*keys, "parent"), parent)
        if self._node((*keys, "quaternion")):
            parts = zip("wxyz", pose.quaternion, strict=True)
            return position | {(*keys, "quaternion", key): f"{part:.6f}" for key, part in parts}
        return position | {(*keys, "rpy"): _in_units(np.degrees(pose.rpy), "deg")}

    def preview(self, changes: Changes) -> Cell:
        """The cell as it would be."""
        content = self._edited(changes)
        try:
            return load_cell(self.path, self._settings, content)
        except InputError as error:
            cause = f"the change would spoil this cell ({error.problems[0].message})"
            raise mistake(self._place, f"{cause}; mend that first") from None

    def save(self, changes: Changes) -> None:
        self.preview(changes)
        with self._refusing():
            replace_content(self.path, self._edited(changes))

    def back_up(self) -> Path:
        """Copy the file to the first free name of `lab.yaml.1.bak`, `lab.yaml.2.bak` and so on."""
        names = (Path(f"{self.path}.{number}.bak") for number in count(1))
        backup = next(name for name in names if not os.path.lexists(name))
        with self._refusing():
            replace_content(backup, self.path.read_bytes())
            shutil.copymode(self.path, backup)
        return backup

    def _node(self, keys: Sequence[str], content: bytes | None = None) -> Node | None:
        node: Node | None = read_layers(self.path, Problems(), content)
        for key in keys:
            node = node.entries.get(key) if isinstance(node, Table) else None
        return node

    def _edited(self, changes: Changes) -> bytes:
        try:
            with self._refusing():
                text = self.path.read_bytes().decode()
            for keys, value in changes.items():
                text = with_value(text, keys, value)
        except UnicodeDecodeError:
            raise mistake(self._place, "this file is not UTF-8; save it as that") from None
        except Entangled as error:
            cause = f"{error} cannot be changed without changing something else"
            raise mistake(self._place, f"{cause}; write it out with no & or *") from None
        return text.encode()

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"cannot save here ({error.strerror})"
            raise mistake(self._place, f"{cause}; make room, or check the folder") from None


def origin_of(frame: Frame) -> Pose:
    """A frame's pose, or the first of its grid."""
    return frame if isinstance(frame, Pose) else frame[0]


def _restated(keys: tuple[str, ...], node: Node) -> Changes:
    """What writes an inherited pose, or a part of one, into the cell's own file."""
    if isinstance(node, Scalar):
        return {keys: node.text}
    if isinstance(node, Items):
        return {keys: [as_text(item, keys[-1]) for item in node.items]}
    parts = (_restated((*keys, key), part) for key, part in node.entries.items())
    return {path: value for part in parts for path, value in part.items()}


def _in_units(values: Array, unit: str) -> list[str]:
    return [f"{round(value, 2) + 0.0:g} {unit}" for value in values.tolist()]
