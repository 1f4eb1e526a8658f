"""What the columns of a demonstration mean. Only `x`, `y` and `z` are needed.

A column with no unit is in SI. It is refused where that makes no motion of an arm, and another
unit would: no unit is ever guessed.
"""

from collections.abc import Iterator, Sequence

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
_SPELLINGS = {
    "gripper": ("gripper_width", "gripper_opening", "gripper"),
    **{axis: (axis, f"position_{axis}", f"pos_{axis}") for axis in "xyz"},
    **{f"f{axis}": (f"f{axis}", f"f_{axis}", f"force_{axis}") for axis in "xyz"},
    **{f"t{axis}": (f"t{axis}", f"torque_{axis}", f"moment_{axis}") for axis in "xyz"},
}
"""The first that a file has is read. Beside a width, `gripper` is mostly a command of 0 or 1."""
DEMONSTRATION_NAMES = ("demonstration", "demo", "trial")
_OBJECT = ("object_x", "object_y", "object_z", "object_yaw")
LONGEST = 1800.0
"""s, of one phase."""
_SPARSE, _LONG, _CREEP = 0.2, 300.0, 0.001
"""s between rows, s in all, and m/s. A recording that passes all three is as likely one in
milliseconds: at up to 5 kHz, of a third of a second or more, at up to 1 m/s."""
_REACH, _WIDEST_GRIPPER = 5.0, 0.3
"""m. More than this, under a header with no unit, is in some other unit."""
_WIDE_TURN, _NEAR = np.radians(30), 0.5
"""rad. The turn from which radians are pointed out, and how near to π counts as π."""
_FARTHEST = 1e8
"""m. Map coordinates pass, and the numbers that loggers write for "no reading" do not."""
_LEAP, _LEAP_SPEED, _LEAP_RATIO = 0.05, 10.0, 10.0
"""m, m/s, and times the usual step. A step that passes all three is a lost reading."""
_QUATERNIONS = [[stem + part for part in "wxyz"] for stem in ("q", "q_", "quat_", "quaternion_")]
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
    names = _position_names(table, prefix)
    positions = table.matrix(names, LENGTH)
    for name, values in zip(names, positions.T, strict=True):
        if abs(values[row := int(np.abs(values).argmax())]) > _FARTHEST:
            raise table.mistake(row, name, "is too large; correct it, or delete the row")
    _refuse_out_of_reach(table, names, positions)
    quaternions = _orientations(table, prefix)
    return Track(positions, None if quaternions is None else continuous(quaternions))


def refuse_pace(table: Table, times: Array, track: Track) -> None:
    """Stamps in another unit make a motion that is far too quick, or far too slow."""
    if not (name := table.find(*TIME_NAMES)):
        return
    seconds, extent = times[-1], np.linalg.norm(np.ptp(track.positions, axis=0))
    pace = f"{extent * 1e3:,.0f} mm in {seconds:,.4g} s"
    if extent > max(_LEAP, _LEAP_SPEED * seconds):
        cause = f"makes the tool cover {pace}, which no arm does"
        raise table.refusal(name, f"{cause}; correct its unit, or that of the positions")
    slow = seconds > max(_LONG, _SPARSE * len(times), extent / _CREEP)
    if slow and not table.unit(name):
        cause = f"has no unit, and as seconds makes the tool creep {pace}"
        raise table.refusal(name, f'{cause}; write "{name} [ms]", or "{name} [s]" if that is so')


def refuse_leaps(table: Table, times: Array, track: Track, prefix: str = "") -> None:
    """One row of zeros from a tracker would pull the whole path aside."""
    shifts = np.diff(track.positions, axis=0)
    steps = np.linalg.norm(shifts, axis=1)
    least = max(_LEAP, _LEAP_RATIO * np.quantile(steps, 0.9))
    if len(leaps := np.flatnonzero(steps > np.maximum(least, _LEAP_SPEED * np.diff(times)))):
        row = int(leaps[0])
        name = _position_names(table, prefix)[np.abs(shifts[row]).argmax()]
        cause = f"is a leap of {steps[row] * 1e3:,.0f} mm from the row before, which no arm makes"
        raise table.mistake(row + 1, name, f"{cause}; delete the false rows, or split the file")


def read_channels(table: Table) -> tuple[dict[str, Array], list[str]]:
    """And a note on each that was left out."""
    names = _channel_names(table)
    channels = {channel: table.numbers(name, CHANNELS[channel]) for channel, name in names.items()}
    channels |= {key_of(name): table.numbers(name) for name in table.matching("stiffness*")}
    opening = channels.get("gripper", np.zeros(1))
    if np.abs(opening).max() <= _WIDEST_GRIPPER or table.unit(name := names["gripper"]):
        return channels, []
    if name != "gripper":  # It is called an opening, so it is no command.
        cause = f"has no unit, and as metres opens by {np.abs(opening).max():,.3g} m"
        raise table.refusal(name, f'{cause}; give its unit, as in "{name} [mm]"')
    del channels["gripper"]
    cause = 'The gripper was not learned: column "gripper" is no opening in metres'
    return channels, [f'{cause}. Give the opening, with its unit, as in "gripper [mm]".']


def read_object(table: Table) -> Array | None:
    """Its x, y, z and yaw in the first row."""
    if all(map(table.is_blank, _OBJECT)):
        return None
    names, pose = _OBJECT[: 2 if table.is_blank("object_z") else 3], np.zeros(4)
    _refuse_out_of_reach(table, names, position := table.matrix(names, LENGTH)[:1])
    pose[: len(names)] = position[0]
    pose[3] = 0.0 if table.is_blank("object_yaw") else _angles(table, "object_yaw")[0]
    return pose


def read_source(table: Table) -> str:
    try:
        return str(table.texts("source")[0])
    except InputError:  # Nothing depends on it, so it may be missing or have gaps.
        return ""


def remarks(table: Table) -> Iterator[str]:
    """On the angles that were taken for radians, and on the columns that were not read."""
    read = [*_OBJECT, "phase", "source", *table.matching("stiffness*")]
    read += _channel_names(table).values()
    read += filter(None, (table.find(*TIME_NAMES), table.find(*DEMONSTRATION_NAMES)))
    for prefix in ("", "leader_") if "leader_x" in table else ("",):
        read += _position_names(table, prefix) + _orientation_names(table, prefix)
    for name in _ANGLES:
        unsure = name in read and not table.unit(name)
        if unsure and np.ptp(np.unwrap(table.numbers(name))) > _WIDE_TURN:
            cause = f"Column {quoted(name)} has no unit, and as radians it turns by over 30°"
            yield f'{cause}. If it is in degrees, write "{name} [deg]" and learn again.'
    if others := table.others(read):
        cure = "Rename any that is meant as qw, roll, gripper, grip_force, fx, tx or the like"
        yield f"These columns were left out: {', '.join(map(quoted, others))}. {cure}."


def _position_names(table: Table, prefix: str) -> list[str]:
    names = [prefix + axis for axis in "xyz"]
    return [table.find(*_SPELLINGS.get(name, ())) or name for name in names]


def _orientation_names(table: Table, prefix: str) -> list[str]:
    """Four for a quaternion, three for angles, or none."""
    spellings = ([prefix + name for name in each] for each in (*_QUATERNIONS, _ANGLES))
    return next((names for names in spellings if table.find(*names)), [])


def _channel_names(table: Table) -> dict[str, str]:
    found = {channel: table.find(*_SPELLINGS.get(channel, [channel])) for channel in CHANNELS}
    return {channel: name for channel, name in found.items() if name}


def _refuse_out_of_reach(table: Table, names: Sequence[str], positions: Array) -> None:
    """Map coordinates pass, since as millimetres they would be out of reach too."""
    on_a_map = np.abs(positions).max() > 1000 * _REACH
    for name, values in zip(names, positions.T, strict=True):
        span, distance = np.ptp(values), np.abs(values).max()
        if (span > _REACH or (distance > _REACH and not on_a_map)) and not table.unit(name):
            found = f"spans {span:,.0f} m" if span > _REACH else f"lies {distance:,.0f} m away"
            cure = f'give its unit, as in "{name} [mm]"'
            raise table.refusal(name, f"has no unit, and as metres {found}; {cure}")


def _orientations(table: Table, prefix: str) -> Array | None:
    if not (names := _orientation_names(table, prefix)):
        return None
    if len(names) == len(_ANGLES):
        angles = np.column_stack([_angles(table, name) for name in names])
        _refuse_doubtful_turns(table, names, angles)
        return np.asarray(Rotation.from_euler("xyz", angles).as_quat(scalar_first=True))
    quaternions = table.matrix(names)
    lengths = np.hypot.reduce(quaternions, axis=1)
    if len(wrong := np.flatnonzero(np.abs(lengths - 1) > 0.1)):
        cause = f"this quaternion's length is {lengths[wrong[0]]:.3g}, not 1"
        here = table.place(int(wrong[0]), names[0])
        raise mistake(here, f"{cause}; correct it, or delete the row")
    return np.asarray(quaternions / lengths[:, None])


def _refuse_doubtful_turns(table: Table, names: Sequence[str], angles: Array) -> None:
    """Over half a turn is rare, and a few degrees are not, unless something shows radians.

    A wrap by 2π does, and so does the roll of π that a tool has when it points down.
    """
    wraps = (np.abs(np.diff(angles, axis=0)) > 2 * np.pi - _NEAR).any()
    if wraps or (np.abs(np.abs(angles[:, 0]) - np.pi) < _NEAR).all():
        return
    for name, turn in zip(names, np.ptp(angles, axis=0), strict=True):
        if turn > np.pi + _NEAR and not table.unit(name):
            cause = f"has no unit, and as radians turns by {np.degrees(turn):.0f}°"
            cure = f'write "{name} [deg]", or "{name} [rad]" if that is so'
            raise table.refusal(name, f"{cause}; {cure}")


def _angles(table: Table, name: str) -> Array:
    angles = table.numbers(name, ANGLE)
    if not table.unit(name) and len(large := np.flatnonzero(np.abs(angles) > 2.1 * np.pi)):
        cure = f'give the unit in the header, as in "{name} [deg]" or "{name} [rad]"'
        raise table.mistake(int(large[0]), name, f"is over a whole turn; {cure}")
    return angles
