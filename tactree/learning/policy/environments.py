"""Finding an environment by the name that a user gives."""

import sys
from importlib import import_module
from pathlib import Path

import gymnasium

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake
from tactree.learning.policy.rollouts import Env

EXAMPLES = {
    "level_platform": "tactree.learning.tasks.platform:LevelPlatform",
    "pendulum": "tactree.learning.tasks.pendulum:Pendulum",
    "pendulum_pictures": "tactree.learning.tasks.pendulum:PendulumPictures",
    "roll_object": "tactree.learning.tasks.rolling:RollObject",
}
_FORMS = f"give a Gymnasium id, module:Class, file.py:Class, or one of {', '.join(EXAMPLES)}"


def make(name: str) -> Env:
    """`name` is an example, a Gymnasium id, or a class or function that takes no arguments."""
    source, _, attribute = EXAMPLES.get(name, name).rpartition(":")
    try:
        if source.endswith(".py"):
            sys.path.insert(0, str(Path(source).resolve(strict=True).parent))
            source = Path(source).stem
        if source and attribute.isidentifier():
            env = getattr(import_module(source), attribute)()
        else:
            env = gymnasium.make(name)
    except InputError:
        raise
    except Exception as error:  # The user's own code may raise anything.
        cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
        raise mistake(Place(name), f"cannot make this environment ({cause}); {_FORMS}") from None
    if not isinstance(env, gymnasium.Env):
        raise mistake(Place(name), f"this makes a {type(env).__name__}; make it a gymnasium.Env")
    return env
