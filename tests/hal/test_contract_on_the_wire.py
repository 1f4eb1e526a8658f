"""The contract on the real driver, against the simulator of the libfranka protocol."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from tactree import load_cell
from tactree.core.chance import Dice
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.sim.scene import Scene
from tactree.testing import contract

pytestmark = [pytest.mark.wire, pytest.mark.usefixtures("forked_workers")]
CELL = load_cell("peg_in_hole", {"arm": "fr3"})


def only(*names):
    devices = {name: CELL.rig.devices[name] for name in names}
    return replace(CELL, rig=replace(CELL.rig, devices=devices))


class OverTheWire(contract.Contract):
    @contextmanager
    def open(self, cell, props):
        scene = Scene(props.objects(cell.rig.limbs[0]), friction=0.3)
        with Simulator(cell.rig, scene, Dice(7)) as simulator, FrankaRobot(simulator.rig) as robot:
            yield robot


class TestArm(OverTheWire, contract.ArmContract):
    cell = only("arm")


class TestHand(OverTheWire, contract.GripperContract):
    cell = only("arm", "gripper")


class TestNetFT(OverTheWire, contract.ForceContract):
    cell = CELL


class TestTheArmsOwnEstimate(OverTheWire, contract.ForceContract):
    cell = only("arm")
