"""From a folder of recordings for each material to a model."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array
from tactree.learning.material.fitting import fit_rules
from tactree.learning.material.recordings import class_files, examples, survey
from tactree.learning.readings import Units
from tactree.perception.material_features import Touch
from tactree.perception.material_model import MaterialModel

FEWEST = 3
"""Recordings of a class: one to leave out, and two to show how they scatter."""
MAX_CELLS = 30_000_000
"""Recordings times features."""
_FAR_FROM_ZERO = 5.0
"""A channel whose mean is so many times its standard deviation has not been tared."""


def learn(
    folders: Sequence[Path],
    *,
    channels: Sequence[str] = (),
    classifier: Literal["svm", "lda"] = "svm",
    source: str = "recordings",
) -> MaterialModel:
    """Raises `InputError` for recordings that nothing can be learned from."""
    files, here = class_files(folders), Place(str(folders[0]))
    if len(classes := list(files)) < 2:
        cure = "give each material a folder of its own in here"
        raise mistake(here, f"there is only one material, {quoted(classes[0])}; {cure}")
    layout, ignored = survey([path for paths in files.values() for path in paths], channels)
    seen: dict[str, str] = {}
    units: Units = {}
    described, offsets, copies = [], [], 0
    for material, touch, _, digest in examples(files, layout, units):
        if digest in seen:  # A copy would be its own witness in the validation.
            if seen[digest] != material:
                both = f"{quoted(seen[digest])} and {quoted(material)}"
                raise mistake(here, f"{both} hold the same recording; remove it from one")
            copies += 1
            continue
        seen[digest] = material
        described.append(layout.features(touch))
        offsets.append(_has_offset(touch))
        if len(described) * sum(map(len, described[0].values())) > MAX_CELLS:
            cure = "use fewer recordings, or choose channels with --channels"
            raise mistake(here, f"this makes over {MAX_CELLS:,} features in all; {cure}")
    for material, count in Counter(seen.values()).items():
        if count < FEWEST:
            cause = f"a material needs {FEWEST} different recordings, and this has {count}"
            raise mistake(Place(str(files[material][0].parent)), f"{cause}; record more")

    labels = np.array([classes.index(material) for material in seen.values()])
    features = {family: np.array([each[family] for each in described]) for family in described[0]}
    untared = bool((np.mean(offsets, axis=0) > 0.5).any())
    families, rules, found = fit_rules(features, labels, classes, classifier, untared=untared)
    given = {"source": source, "classifier": classifier, "ignored": ignored, "copies": copies}
    training = {**given, **found, "digests": list(seen), "units": units}
    return MaterialModel(classes, layout, list(families), training=training, **rules)


def _has_offset(touch: Touch) -> Array:
    signals = np.concatenate(list(touch.movements.values()))
    return np.asarray(np.abs(signals.mean(axis=0)) > _FAR_FROM_ZERO * signals.std(axis=0))
