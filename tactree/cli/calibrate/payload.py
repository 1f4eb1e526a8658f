"""`tactree calibrate payload`"""

from __future__ import annotations

from dataclasses import replace
from math import degrees
from typing import TYPE_CHECKING, cast

from tactree.cli import cell_options, options
from tactree.cli.output import Exit, print_json, say

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.core.geometry import Pose
    from tactree.hal.loads import Payload
    from tactree.hal.rig import Limb


def command(
    cell: cell_options.Cell,
    arm: cell_options.Arm = None,
    settings: cell_options.Settings = None,
    yes: options.Yes = False,
    json: options.Json = False,
) -> Exit:
    """Weigh what hangs on the wrist sensor, by tilting the tool about where it stands."""
    from tactree.cells.loading import load_cell
    from tactree.cells.saving import CellFile
    from tactree.cli.confirmation import confirm_motion
    from tactree.cli.procedures import attended, save
    from tactree.runs.procedure import choose_limb, perform
    from tactree.skills.weighing import TILT, weigh_tool

    texts = cell_options.parse_settings(settings)
    loaded = load_cell(cell, texts)
    file, limb = CellFile(loaded, texts), choose_limb(loaded, arm)
    sensor = _sensor_of(loaded, limb)
    tool_T_sensor, assumed = _as_the_servo_has_it(loaded, limb, sensor)
    file.preview(file.payload_changes(sensor, assumed))
    careful = _careful(loaded, sensor)
    plan = f"tilt the tool of {limb.name} by {degrees(TILT):.0f}° each way, with 200 mm clear of it"
    confirm_motion(careful, plan, yes=yes)
    with attended(careful, json=json):
        fit = perform(careful, limb, lambda a: weigh_tool(a, tool_T_sensor, assumed), hardware=True)
    errors = f"{fit.force_error:.2f} N and {fit.torque_error:.3f} N·m"
    say(f"The fit is good to {errors}. Before, the mass was {assumed.mass:.3f} kg.", error=json)
    save(file, file.payload_changes(sensor, fit.payload), json=json)
    if json:
        names = {"status": "success", "file": str(file.path), "sensor": sensor}
        values = {"mass": fit.payload.mass, "centre": fit.payload.centre.tolist()}
        quality = {"force_error": fit.force_error, "torque_error": fit.torque_error}
        print_json({**names, **values, "offset": fit.offset.tolist(), **quality})
    return Exit.SUCCESS


def _sensor_of(cell: Cell, limb: Limb) -> str:
    from tactree.core.problems import mistake
    from tactree.hal.rig import ForceSensorSpec

    place = cell.place
    if limb.sensor is None:
        cure = "give its load in Desk, or add a device of the type force_torque"
        raise mistake(place, f"{limb.name} has no wrist sensor to weigh by; {cure}")
    if cell.backend == "fake":
        raise mistake(place, "a fake robot has no weight; choose a real or a simulated cell")
    if cell.backend == "sim" and cast(ForceSensorSpec, cell.rig.devices[limb.sensor]).payload:
        cause = f"the simulated hand's weight would replace the payload of {limb.sensor}"
        raise mistake(place, f"{cause}; choose the real cell, or remove that payload")
    return limb.sensor


def _as_the_servo_has_it(cell: Cell, limb: Limb, sensor: str) -> tuple[Pose, Payload]:
    """The sensor's frame in the tool's, and its payload. Only hardware heeds `mount`."""
    from tactree.hal.rig import ForceSensorSpec
    from tactree.runs.hardware import is_hardware

    spec, real = cast(ForceSensorSpec, cell.rig.devices[sensor]), is_hardware(cell)
    mount = spec.mount if real and spec.mount else limb.flange_T_hand
    return limb.flange_T_tool.inverse() @ mount, spec.payload or limb.usual_payload


def _careful(cell: Cell, sensor: str) -> Cell:
    """Slow, and with the sensor required: the arm's estimate must not stand in for it here."""
    from tactree.skills.weighing import TURN_SPEED

    rig = cell.rig
    limits = replace(rig.limits, turn_speed=min(rig.limits.turn_speed, TURN_SPEED))
    devices = {**rig.devices, sensor: replace(rig.devices[sensor], optional=False)}
    return replace(cell, rig=replace(rig, devices=devices, limits=limits))
