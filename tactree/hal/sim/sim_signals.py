"""A scripted machine that can sense the simulated parts, take them away and bring them back."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np

from tactree.core.chance import Dice
from tactree.core.geometry import Pose, norm
from tactree.hal.signals import Signals
from tactree.hal.signals_script import Rule, ScriptedSignals
from tactree.hal.signals_spec import SignalsSpec
from tactree.hal.sim import meddling
from tactree.hal.sim.world import World


class SimSignals(ScriptedSignals):
    def __init__(
        self,
        device: Signals,
        spec: SignalsSpec,
        dice: Dice,
        world: World,
        meddle: Callable[..., None] | None = None,
    ) -> None:
        super().__init__(device, spec, dice)
        self._world, self._scatter = world, dice.stream(f"{device.name}.put")
        self._meddle = meddle or (lambda act, *arguments: act(world, *arguments))
        self._sensors = [
            (name, world.data.xpos[world.body(it.senses.part)], it.senses)
            for name, it in spec.inputs.items()
            if it.senses
        ]

    def sense(self) -> None:
        for name, position, presence in self._sensors:
            self.levels[name] = bool(norm(position - presence.at.position) <= presence.within)

    def act(self, rule: Rule) -> None:
        super().act(rule)
        if rule.remove:
            self._meddle(meddling.remove, rule.remove)
        if rule.put:
            scene = self._world.scene
            first = scene.objects[rule.put]
            bounds = np.array(astuple(first.vary))
            error = self._scatter.uniform(-bounds, bounds)
            pose = scene.nominal[rule.put] @ Pose(error[:3], rpy=error[3:])
            self._meddle(meddling.put, rule.put, (pose @ first.at.inverse()).matrix)
