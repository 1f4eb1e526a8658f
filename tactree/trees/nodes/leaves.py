"""The nodes that do the work: skills, and the small leaves of the language."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from tactree.core.errors import Abort, Failure
from tactree.hal.arm import ArmView
from tactree.skills.dropped_calls import dropped_call
from tactree.skills.execution import Execution, holds, refuted
from tactree.skills.model import Skill
from tactree.trees import plan
from tactree.trees.nodes.base import Halt, Node, Steps
from tactree.trees.nodes.scope import Scope

Test: TypeAlias = Callable[[], Any]


class SkillNode(Node):
    """A skill with its devices found, and its constant ports filled once and for all."""

    def __init__(self, source: plan.Call, scope: Scope, skill: Skill[..., Any]) -> None:
        super().__init__(source, scope)
        self.skill = skill
        devices = scope.run.robot.devices
        self.devices = tuple(None if name is None else devices[name] for name in source.devices)
        self.context = scope.context(
            next((d for d in self.devices if isinstance(d, ArmView)), None)
        )
        self._fixed = {k: v.value for k, v in source.ports.items() if isinstance(v, plan.Constant)}
        self._computed = {k: v for k, v in source.ports.items() if k not in self._fixed}

    def ports(self) -> dict[str, Any]:
        if not self._computed:
            return self._fixed
        return self._fixed | {name: value(self.context) for name, value in self._computed.items()}


class Action(SkillNode):
    def __init__(self, source: plan.Call, scope: Scope, skill: Skill[..., Any]) -> None:
        super().__init__(source, scope, skill)
        self._execution: Execution | None = None
        dropped_call(skill.function)  # Cached: its milliseconds are spent here, not in a tick.

    def behave(self) -> Steps:
        execution = Execution(self.skill, self.devices, self.ports(), self.run.robot)
        self._execution = execution
        for actuator in execution.claims:
            if (owner := self.run.owners.setdefault(actuator, self)) is not self:
                raise Abort(
                    "conflict",
                    f'{self.name} needs "{actuator.name}" while {owner.name} '
                    f"({owner.source.place}) commands it; run them one after the other",
                )
        try:
            yield execution.step
        except (Failure, Halt):
            self.release()
            raise
        self.release()
        return execution.result

    def release(self) -> None:
        if (execution := self._execution) is not None:
            for actuator in execution.claims:
                self.run.owners.pop(actuator, None)
            execution.stop()
            self._execution = None


class Condition(SkillNode):
    def test(self) -> bool:
        """Ask the condition without starting the node."""
        try:
            ports = self.ports() if self._computed else self._fixed
            return holds(self.skill, self.devices, ports)
        except (Failure, Abort) as setback:
            self.blame(setback)
            raise

    def behave(self) -> Steps:
        yield from ()
        if not self.test():
            raise refuted(self.skill, self.devices, self.ports())
        return True


class Instant(Node):
    """`set`, `log`, `succeed` or `fail`: a leaf that ends in the tick in which it starts."""

    def behave(self) -> Steps:
        yield from ()
        match self.source:
            case plan.Set(values=values):
                computed = {name: value(self.context) for name, value in values.items()}
                self.scope.variables.update(computed)
            case plan.Log(text=text):
                self.text = str(text(self.context))
            case plan.Fail(reason=reason, message=message):
                raise Failure(reason, str(message(self.context)) or "the tree says to fail here")


class Delay(Node):
    def __init__(self, source: plan.Wait, scope: Scope, duration: plan.Value) -> None:
        super().__init__(source, scope)
        self._duration = partial(duration, self.context)

    def behave(self) -> Steps:
        robot, deadline = self.run.robot, self.run.deadline(self._duration())
        while robot.time < deadline:
            yield


class WaitUntil(Node):
    def __init__(self, source: plan.Wait, scope: Scope, until: Test) -> None:
        super().__init__(source, scope)
        self._until = until

    def behave(self) -> Steps:
        while not self._until():
            yield
