"""What a cell says about motion: named joint poses, and volumes to keep out of."""

from collections.abc import Mapping

from tactree.core.document import Table
from tactree.core.problems import Problems
from tactree.core.quantities import Array
from tactree.hal.arms import ARMS
from tactree.hal.rig import ArmSpec, DeviceSpec

MAX_VOLUMES = 50
"""With more, checking a long motion would take over half a tick."""


def check_postures(
    postures: Mapping[str, Array],
    devices: Mapping[str, DeviceSpec],
    table: Table,
    problems: Problems,
) -> None:
    """Each must suit one of the arms. Only a run can tell for an arm from a plug-in."""
    models = [ARMS[spec.type] for spec in devices.values() if isinstance(spec, ArmSpec)]
    for name, joints in postures.items():
        causes = [model.refusal(joints) for model in models]
        if causes and all(causes):
            problems.add(table.entries[name].place, f"{causes[0]}; correct the posture {name}")


def check_volumes(table: Table, problems: Problems) -> None:
    if len(table.entries) > MAX_VOLUMES:
        message = f"a cell has at most {MAX_VOLUMES} keep_out volumes; enclose several in one"
        problems.add(table.place, message)
