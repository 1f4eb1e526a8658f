"""Having the kernels that plan a motion compiled before a skill asks for them."""

from contextlib import suppress

from numba.core import event

from tactree.controllers.arm_model import ArmModel
from tactree.controllers.trajectories import straight_line
from tactree.core.errors import Abort
from tactree.hal.device import TICK
from tactree.hal.envelope import Envelope, Jaws
from tactree.hal.worker import Line, Worker


def plan_nothing(model: ArmModel, envelope: Envelope) -> None:
    """Plan and check a line of no length, which loads or compiles all that any other needs."""
    home = model.forward(model.home)
    model.follow(straight_line(home, home, 1.0, 1.0, TICK), model.home)
    for holding in False, True:
        envelope.clash(model, model.home[None], Jaws(holding=holding))


class Meanwhile(event.Listener):  # type: ignore[misc]
    """If this block has to compile a kernel, another process compiles those for planning.

    They are then most likely missing from the cache too, and this process will find them there.
    """

    def __init__(self, model: ArmModel) -> None:
        self._model = model
        self._helper: Worker | None = None

    def __enter__(self) -> None:
        event.register("numba:compile", self)

    def __exit__(self, kind: type | None, *error: object) -> None:
        event.unregister("numba:compile", self)
        if self._helper:
            if kind is None:
                with suppress(Abort):  # What it has left undone is compiled when it is needed.
                    self._helper.wait_until_ready()
            self._helper.process.kill()
            self._helper.close()

    def on_start(self, _: object) -> None:
        self._helper = self._helper or Worker("the compiler", _help, self._model)

    def on_end(self, _: object) -> None:
        pass


def _help(line: Line, model: ArmModel) -> None:
    plan_nothing(model, Envelope())
    line.ready()
