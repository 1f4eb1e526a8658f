"""Telling a user which optional libraries are missing, and how to install them."""

import shlex
import sys
from importlib.util import find_spec


def lack(extra: str, needer: str, *modules: str) -> str | None:
    """The cause and the cure, if `needer` lacks any of these modules, which `extra` brings."""
    if missing := [name for name in modules if find_spec(name) is None]:
        return f"{needer} needs {', '.join(missing)} from tactree[{extra}]; {cure(extra)}"
    return None


def cure(extra: str) -> str:
    """The command that installs an extra into the running Python, from any folder.

    It names the extra's libraries and not tactree, which no index holds: that name could fetch a
    stranger's package, and the wheel or the folder that tactree came from may be gone.
    """
    from importlib import metadata

    from packaging.requirements import Requirement

    declared = map(Requirement, metadata.requires("tactree") or ())
    libraries = [
        f"{each.name}{each.specifier}"
        for each in declared
        if each.marker and each.marker.evaluate({"extra": extra})
    ]
    pip = [sys.executable, "-m", "pip", "install"]
    uv = ["uv", "pip", "install", "--python", sys.executable]  # Its environments have no pip.
    return "run: " + shlex.join([*(pip if find_spec("pip") else uv), *libraries])
