"""A policy's ONNX file: adding the declaration to one, and asking one for an action."""

from functools import lru_cache
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import Place
from tactree.core.files import claim
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.perception import models
from tactree.perception.policy.declaration import Declaration

KIND = "policy"
DECLARATION = "declaration"
"""The entry of a model's description that holds it."""
_CURE = "add one with tactree.declare_policy"

_declared = lru_cache(maxsize=8)(Declaration)


class Network:
    """One float32 vector in, with or without an axis for the batch. The first output is used."""

    def __init__(self, model: models.Model) -> None:
        self._model, self._place = model, Place(str(model.path))
        inputs = model.session.get_inputs() if model.session else []
        if [each.type for each in inputs] != ["tensor(float)"] or not inputs[0].shape:
            raise mistake(self._place, "a policy is an ONNX model with one float32 input")
        shape = inputs[0].shape
        if not isinstance(shape[-1], int):
            raise mistake(self._place, "its input has no fixed length; export it with one")
        self._input, self._output = inputs[0].name, model.session.get_outputs()[0].name
        self._shape = [size if isinstance(size, int) else 1 for size in shape]
        self.inputs = prod(self._shape)
        self.outputs = len(self.act(np.zeros(self.inputs, np.float32)))

    def act(self, observation: NDArray[np.float32]) -> Array:
        try:
            answer = self._model.run(
                self._output, **{self._input: observation.reshape(self._shape)}
            )
            return np.asarray(answer, float).ravel()
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise mistake(self._place, f"it gave no action ({error}); export it anew") from None


def load_policy(path: Path) -> tuple[Network, Declaration]:
    """Raises `InputError` unless this is a policy that declares what it observes and does."""
    here = Place(str(path))
    if not models.open_model(path).kind:
        raise mistake(here, f"this model has no declaration; {_CURE}")
    model = models.load_model(path, KIND)
    if not isinstance(text := model.about.get(DECLARATION), str):
        raise mistake(
            here, f"this policy was not trained on a cell and has no declaration; {_CURE}"
        )
    return Network(model), _declared(text, f"{path} (its declaration)")


def declare_policy(model: str | Path, declaration: str | Path, out: str | Path) -> None:
    """Write a copy of an ONNX policy that `run_policy` can run. Raises `InputError`.

    Args:
        model: Takes the observations as one float32 vector, and gives actions from −1 to 1.
        declaration: YAML text, or the `Path` of a file with it.
        out: A new file.
    """
    text, opened = Declaration(declaration).text, models.open_model(Path(model))
    Network(opened)
    claim(Path(out), "out")
    about = {**opened.about, "kind": KIND, DECLARATION: text}
    models.save_graph(Path(out), about, models.graph_of(opened))
