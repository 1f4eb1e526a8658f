"""What the columns of a demonstration mean. Only `x`, `y` and `z` are needed."""

import numpy as np
from scipy.spatial.transform import Rotation

from tactree.core.errors import InputError
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import ANGLE, FORCE, LENGTH, TORQUE, Array, Dimension
from tactree.core.table import TIME_NAMES, Table, key_of
from tactree.learning.motion.orientations import continuous
from tactree.perception.motion_model import Track

CHANNELS: dict[str, Dimension] = {
    "gripper": LENGTH,
    "grip_force": FORCE,
    **dict.fromkeys(("fx", "fy", "fz"), FORCE),
    **dict.fromkeys(("tx", "ty", "tz"), TORQUE),
}
LONGEST = 1800.0
"""s, of one phase."""
_WIDEST_MOTION, _WIDEST_GRIPPER = 5.0, 0.3
"""m. More than this, under a header with no unit, is in some other unit."""
_FARTHEST = 1e8
"""m. Map coordinates pass, and the numbers that loggers write for "no reading" do not."""
_LEAP, _LEAP_SPEED, _LEAP_RATIO = 0.05, 10.0, 10.0
"""m, m/s, and times the usual step. A step that passes all three is a lost reading."""
_QUATERNIONS = [[stem + part for part in "wxyz"] for stem in ("q", "q_", "quat_")]
_ANGLES = ("roll", "pitch", "yaw")


def read_times(table: Table, rate: float) -> Array:
    """Rising from zero. Rows that share a stamp are spread out until the next one."""
    rows, name = np.arange(len(table)), table.find(*TIME_NAMES)
    if len(rows) < 2:
        raise mistake(table.place(0), "one row is no motion; record more, or delete the row")
    times = table.times() if name else rows / rate
    if times[-1] == 0:
        raise mistake(table.place(0, name), "time never advances; save it with all its digits")
    if times[-1] > LONGEST:
        cause = f"this lasts {times[-1]:,.0f} s, and a phase may last {LONGEST:,.0f} s"
        cure = f'give the unit, as in "{name} [ms]"' if name else "give --rate"
        raise mistake(table.place(name=name), f"{cause}; {cure}, or split it into phases")
    stamps, firsts = np.unique(times, return_index=True)
    beyond = np.maximum(rows - firsts[-1], 0) * stamps[-1] / firsts[-1]
    return np.asarray(np.interp(rows, firsts, stamps) + beyond)


def read_track(table: Table, prefix: str = "") -> Track:
    names = [prefix + axis for axis in "xyz"]
    positions = table.matrix(names, LENGTH)
    for name, values in zip(names, positions.T, strict=True):
        if abs(values[row := int(np.abs(values).argmax())]) > _FARTHEST:
            raise table.mistake(row, name, "is too large; correct it, or delete the row")
        if np.ptp(values) > _WIDEST_MOTION and not table.unit(name):
            cause = f"column {quoted(name)} spans {np.ptp(values):,.0f} m"
            raise mistake(table.place(name=name), f'{cause}; give its unit, as in "{name} [mm]"')
    quaternions = _orientations(table, prefix)
    return Track(positions, None if quaternions is None else continuous(quaternions))


def refuse_leaps(table: Table, times: Array, track: Track, prefix: str = "") -> None:
    """One row of zeros from a tracker would pull the whole path aside."""
    shifts = np.diff(track.positions, axis=0)
    steps = np.linalg.norm(shifts, axis=1)
    least = max(_LEAP, _LEAP_RATIO * np.quantile(steps, 0.9))
    if len(leaps := np.flatnonzero(steps > np.maximum(least, _LEAP_SPEED * np.diff(times)))):
        row = int(leaps[0])
        name = prefix + "xyz"[np.abs(shifts[row]).argmax()]
        cause = f"is a leap of {steps[row] * 1e3:,.0f} mm from the row before, which no arm makes"
        raise table.mistake(row + 1, name, f"{cause}; delete the false rows, or split the file")


def read_channels(table: Table) -> tuple[dict[str, Array], list[str]]:
    """And a note on each that was left out."""
    channels = {name: table.numbers(name, kind) for name, kind in CHANNELS.items() if name in table}
    channels |= {key_of(name): table.numbers(name) for name in table.matching("stiffness*")}
    opening = channels.get("gripper", np.zeros(1))
    if np.abs(opening).max() <= _WIDEST_GRIPPER or table.unit("gripper"):
        return channels, []
    del channels["gripper"]
    cause = 'The gripper was not learned: column "gripper" is no opening in metres'
    return channels, [f'{cause}. Give the opening, with its unit, as in "gripper [mm]".']


def read_object(table: Table) -> Array | None:
    """Its x, y, z and yaw in the first row."""
    kinds = {"object_x": LENGTH, "object_y": LENGTH, "object_z": LENGTH, "object_yaw": ANGLE}
    if all(map(table.is_blank, kinds)):
        return None
    x, y = table.matrix(("object_x", "object_y"), LENGTH)[0]
    z = 0.0 if table.is_blank("object_z") else table.numbers("object_z", LENGTH)[0]
    yaw = 0.0 if table.is_blank("object_yaw") else _angles(table, "object_yaw")[0]
    return np.array([x, y, z, yaw])


def read_source(table: Table) -> str:
    try:
        return str(table.texts("source")[0])
    except InputError:  # Nothing depends on it, so it may be missing or have gaps.
        return ""


def _orientations(table: Table, prefix: str) -> Array | None:
    for spelling in _QUATERNIONS:
        if table.find(*(names := [prefix + name for name in spelling])):
            quaternions = table.matrix(names)
            lengths = np.hypot.reduce(quaternions, axis=1)
            if len(wrong := np.flatnonzero(np.abs(lengths - 1) > 0.1)):
                cause = f"this quaternion's length is {lengths[wrong[0]]:.3g}, not 1"
                here = table.place(int(wrong[0]), names[0])
                raise mistake(here, f"{cause}; correct it, or delete the row")
            return np.asarray(quaternions / lengths[:, None])
    if table.find(*(names := [prefix + name for name in _ANGLES])):
        angles = np.column_stack([_angles(table, name) for name in names])
        return np.asarray(Rotation.from_euler("xyz", angles).as_quat(scalar_first=True))
    return None


def _angles(table: Table, name: str) -> Array:
    angles = table.numbers(name, ANGLE)
    if not table.unit(name) and len(large := np.flatnonzero(np.abs(angles) > 2.1 * np.pi)):
        cure = f'give the unit in the header, as in "{name} [deg]" or "{name} [rad]"'
        raise table.mistake(int(large[0]), name, f"is over a whole turn; {cure}")
    return angles
