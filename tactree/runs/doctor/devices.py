"""What the doctor makes of each real device's answers."""

from collections.abc import Collection, Iterator
from math import degrees

import numpy as np

from tactree.controllers.limits import Workspace
from tactree.core.errors import Abort
from tactree.core.geometry import norm
from tactree.hal.arms import MODEL_TOLERANCE
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.franka.hand import is_homed
from tactree.hal.franka.letters import PERIOD
from tactree.hal.rig import FRANKA_HAND, ArmSpec, ForceSensorSpec, GripperSpec, Limb, Rig
from tactree.runs.bindings import binding_of
from tactree.runs.doctor import probes
from tactree.runs.doctor.finding import Finding

_FATAL_GAP = 20
"""Cycles missed in a row, at which the robot stops by itself."""
_MOST_MISSED = 0.01
_RATE_SHARE = 0.8
"""Of a device's proper rate, below which it is worth a warning."""
_LEAST_FORCE_RATE = 100.0
"""Hz. Below this, a tick can pass without news of a contact."""
_MOST_ESTIMATE = 5.0
"""N. The estimate of a free arm that knows its load is off by 1 or 2."""
_MODES = {
    "Move": "another program has control of it; end that",
    "Guiding": "let go of the guiding buttons",
    "Reflex": 'a protective stop is latched; clear it with "tactree run reset --cell FILE"',
    "UserStopped": "release the stop button",
    "AutomaticErrorRecovery": "wait for the recovery to end",
}
_IN_DESK = "in Desk, unlock the joints and activate FCI"
_LINK_CURES: dict[type, str] = {
    ArmSpec: f"check the address, the cable to the control box, and system 5.9; {_IN_DESK}",
    GripperSpec: "check the hand's plug, and that Desk has it as the end effector",
}


def examine(rig: Rig, missing: Collection[str]) -> Iterator[Finding]:
    """Devices whose bindings are `missing` are left out."""
    for name, spec in rig.devices.items():
        if (binding := binding_of(spec)) and binding.module in missing:
            continue
        try:
            yield from _device(name, rig)
        except Abort as abort:
            found, _, cure = abort.message.partition("; ")
            cure = cure or _LINK_CURES.get(type(spec), "check its cable, its power and its keys")
            fatal = isinstance(spec, ArmSpec) or not spec.optional
            yield Finding.of(f"{name} link", False, found, cure, fatal=fatal)


def _device(name: str, rig: Rig) -> Iterator[Finding]:
    spec = rig.devices[name]
    if name in rig.peripherals:
        return _peripheral(name, rig)
    if isinstance(spec, ForceSensorSpec):
        return _force_sensor(name, spec)
    limb = next(limb for limb in rig.limbs if limb.name == rig.carrier(name))
    if isinstance(spec, GripperSpec):
        return _hand(name, str(limb.spec.host))
    report = probes.ask(name, probes.arm, name, limb.spec.host)
    return arm_findings(limb, rig.limits.workspace, report)


def arm_findings(limb: Limb, workspace: Workspace, report: probes.ArmReport) -> Iterator[Finding]:
    name, mode = limb.name, report.mode
    yield Finding(f"{name} link", "ok", f"{limb.spec.host} answers")
    yield _timing(limb, report)
    yield Finding.of(f"{name} mode", mode == "Idle", mode, _MODES.get(mode, _IN_DESK))

    ours = limb.model.forward(report.joints)
    theirs = limb.spec.base @ report.foot_T_flange @ limb.flange_T_tool
    distance, angle = ours.distance_to(theirs), ours.angle_to(theirs)
    agree = distance <= MODEL_TOLERANCE[0] and angle <= MODEL_TOLERANCE[1]
    found = f"the reported pose is {distance * 1e3:.1f} mm and {degrees(angle):.2f}° from ours"
    cure = "check that this host is an FR3, and have its kinematic calibration looked at"
    yield Finding.of(f"{name} model", agree, found, cure)

    conflict = limb.tool_conflict(report.flange_T_end)
    found, _, cure = (conflict or f"{limb.flange_T_tool.z * 1e3:.1f} mm out").partition("; ")
    yield Finding.of(f"{name} tool", not conflict, found, cure)

    inside = workspace.contains(ours.position)
    found = "the tool is at ({:.0f}, {:.0f}, {:.0f}) mm, ".format(*ours.position * 1e3)
    found += "inside it" if inside else "outside it"
    cure = 'guide the arm in by its own buttons, or widen "limits: {workspace: ...}"'
    yield Finding.of(f"{name} workspace", inside, found, cure)

    if not report.estimate.any():
        found, cure = "the robot cannot estimate it here", "guide the arm away from the singularity"
        yield Finding(f"{name} load", "failed", found, cure)
        return
    force = norm(report.estimate[:3])
    cure = "free the tool; or else correct the end effector in Desk"
    if limb.spec.payload.mass:
        cure += ', unless this is the weight of its "payload", which only a run tells the robot'
    found = f"the robot feels {force:.1f} N from outside"
    yield Finding.of(f"{name} load", force <= _MOST_ESTIMATE, found, cure, fatal=False)


def _timing(limb: Limb, report: probes.ArmReport) -> Finding:
    gaps = np.maximum(np.rint(np.diff(report.stamps) / PERIOD) - 1, 0)
    rate, longest = len(gaps) / report.seconds, int(gaps.max())
    share = gaps.sum() / (gaps.sum() + len(gaps))
    found = f"{rate:.0f} states a second; {share:.1%} missed, at most {longest} in a row"
    good = share <= _MOST_MISSED and longest < _FATAL_GAP and rate * PERIOD >= _RATE_SHARE
    cure = "wire the control box straight to this computer, and set its CPU to performance"
    return Finding.of(f"{limb.name} timing", good, found, cure, fatal=longest >= _FATAL_GAP)


def _hand(name: str, host: str) -> Iterator[Finding]:
    rate, max_width = probes.ask(name, probes.hand, name, host)
    yield _rate(name, rate, 1 / FRANKA_HAND.report_period, "check the load on the network")
    found, homed = f"opens to {max_width * 1e3:.0f} mm", is_homed(max_width)
    yield Finding.of(f"{name} stroke", homed, found, "home the hand in Desk")


def _force_sensor(name: str, spec: ForceSensorSpec) -> Iterator[Finding]:
    rate, alive = probes.ask(name, probes.force_sensor, name, spec)
    cure = "on the box's web page, set the RDT output rate to 1000 Hz or more"
    yield _rate(name, rate, 1 / PERIOD, cure, fatal=rate < _LEAST_FORCE_RATE and not spec.optional)
    found = "they vary, as a live sensor's do" if alive else "they never change"
    cure = "check the cable between the sensor and its box"
    yield Finding.of(f"{name} readings", alive, found, cure, fatal=not spec.optional)


def _peripheral(name: str, rig: Rig) -> Iterator[Finding]:
    spec = rig.peripherals[name]
    rate, patience = probes.ask(name, probes.peripheral, name, rig)
    proper, cure = 1 / patience / _RATE_SHARE, "check its cable and its settings"
    if isinstance(spec, CameraSpec):
        proper, cure = spec.rate, 'give it a USB 3 port of its own, or lower its "rate"'
    yield _rate(name, rate, proper, cure, fatal=rate * patience < 1 and not spec.optional)


def _rate(name: str, rate: float, proper: float, cure: str, fatal: bool = False) -> Finding:
    good = rate >= _RATE_SHARE * proper
    return Finding.of(f"{name} rate", good, f"{rate:.0f} Hz", cure, fatal=fatal)
