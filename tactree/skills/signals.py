"""Reading and setting digital signals."""

from collections.abc import Mapping
from typing import TypeAlias

from tactree.core.errors import Failure
from tactree.core.quantities import Duration, Positive
from tactree.hal.signals import Signals
from tactree.skills.model import skill, tick

Names: TypeAlias = str | tuple[str, ...]
_ROUNDING = 1e-9
"""s, so that the sum of the ticks does not fall just short of a pulse."""


def _levels(signals: Signals, high: Names, low: Names, *, output: bool = False) -> dict[str, bool]:
    """The low ones come first."""
    levels: dict[str, bool] = {}
    for level, names in ((False, low), (True, high)):
        for name in [names] if isinstance(names, str) else names:
            signals.require(name, output=output)
            if levels.setdefault(name, level) != level:
                raise Failure("unknown_signal", f"{name} cannot be both high and low")
    if not levels:
        raise Failure("unknown_signal", 'no signal is named under "high" or "low"')
    return levels


def _check_signals(signals: Signals, high: Names, low: Names) -> None:
    _levels(signals, high, low)


def _check_during(signals: Signals, during: Names) -> None:
    if during:
        _levels(signals, during, ())


def _check_outputs(signals: Signals, high: Names, low: Names) -> None:
    _levels(signals, high, low, output=True)


def _check_pulse(high: Names, low: Names, pulse: float | None) -> None:
    if high and low and pulse is not None:
        cause = 'a pulse would end by switching on what is under "low", and leave it on'
        raise Failure("bad_pulse", f"{cause}; switch that off in a set_signal of its own first")


@skill(reason="no_signal", fails=["unknown_signal"], checks=[_check_signals])
def signal(signals: Signals, *, high: Names = (), low: Names = ()) -> bool:
    """Whether these inputs or outputs are all at these levels.

    Args:
        high: A signal, or a list of them, that must be on.
        low: Those that must be off.
    """
    return all(signals.read(name) == level for name, level in _levels(signals, high, low).items())


@skill(reason="forbidden", fails=["unknown_signal"], checks=[_check_signals, _check_during])
def forbid_signals(
    signals: Signals, *, high: Names = (), low: Names = (), during: Names = ()
) -> bool:
    """Whether none of these signals is at its forbidden level. In a `watch`, it is an interlock.

    Args:
        high: A signal, or a list of them, that must not be on. Any one of them fails it.
        low: Those that must not be off.
        during: Forbid them only while this signal, or all of this list, is on.
    """
    levels = _levels(signals, high, low)
    if during and not signal(signals, high=during):
        return True
    return all(signals.read(name) != level for name, level in levels.items())


@skill(fails=["overridden", "unknown_signal", "bad_pulse"], checks=[_check_outputs, _check_pulse])
async def set_signal(
    signals: Signals, *, high: Names = (), low: Names = (), pulse: Positive[Duration] | None = None
) -> None:
    """Set outputs, the low ones first, and wait until the device has confirmed that.

    Args:
        high: An output, or a list of them, to switch on.
        low: Those to switch off.
        pulse: Switch them the other way after this long, or as soon as the skill is halted.
            It takes `high` or `low`, not both.
    """
    _check_pulse(high, low, pulse)
    levels = _levels(signals, high, low, output=True)
    if pulse is None:
        await _write(signals, levels)
        return
    back = {name: not level for name, level in reversed(levels.items())}
    try:
        await _write(signals, levels)
        while pulse > _ROUNDING:
            pulse -= await tick()
    except (GeneratorExit, Failure):
        for name, level in back.items():
            signals.write(name, level)
        raise
    await _write(signals, back)


async def _write(signals: Signals, levels: Mapping[str, bool]) -> None:
    last = [signals.write(name, level) for name, level in levels.items()][-1]
    while signals.state.confirmed < last.number:
        await tick()
        for name, level in levels.items():
            if signals.target[name].level != level:
                raise Failure("overridden", f"another branch has set {name} the other way")
