"""Classifiers of two classes: fitted by scikit-learn, and written as ONNX to run without it.

Each gives a *risk* from 0 to 1. The classes are weighted equally however rare one is, so the risk
is no chance, but 0.5 is a fair place to divide them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from tactree.perception import models

Rows = NDArray[np.float32]


@dataclass
class Forest:
    NAME = "forest"

    trees: int = 100
    leaves: int = 256
    """At most, in a tree. This bounds the file at about 2 MB, however much data there is."""
    draws: int = 30_000
    """The rows that a tree learns from, at most."""
    seed: int = 0
    jobs: int = 1

    def fit(self, rows: Rows, labels: NDArray[np.bool_]) -> None:
        self.forest = RandomForestClassifier(
            self.trees,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=5,
            max_samples=min(self.draws, len(rows)),
            class_weight="balanced",
            random_state=self.seed,
            n_jobs=self.jobs,
        ).fit(rows, labels)

    def risks(self, rows: Rows) -> NDArray[Any]:
        return np.asarray(self.forest.predict_proba(rows)[:, 1])

    def nodes(self) -> list[NodeProto]:
        trees = [each.tree_ for each in self.forest.estimators_]

        def joined(part: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, part) for tree in trees])

        owners = np.repeat(np.arange(len(trees)), [tree.node_count for tree in trees])
        numbers = np.concatenate([np.arange(tree.node_count) for tree in trees])
        leaf = joined("children_left") < 0
        # Rounded to the nearest float32, a threshold could land on the value just above it.
        exact = joined("threshold")
        near = exact.astype(np.float32)
        thresholds = np.where(near > exact, np.nextafter(near, np.float32(-np.inf)), near)
        ensemble = helper.make_node(
            "TreeEnsembleRegressor",
            ["features"],
            ["risk"],
            domain="ai.onnx.ml",
            n_targets=1,
            aggregate_function="AVERAGE",
            nodes_treeids=owners.tolist(),
            nodes_nodeids=numbers.tolist(),
            nodes_modes=np.where(leaf, "LEAF", "BRANCH_LEQ").tolist(),
            nodes_featureids=joined("feature").clip(0).tolist(),
            nodes_values=thresholds.tolist(),
            nodes_truenodeids=joined("children_left").clip(0).tolist(),
            nodes_falsenodeids=joined("children_right").clip(0).tolist(),
            target_treeids=owners[leaf].tolist(),
            target_nodeids=numbers[leaf].tolist(),
            target_ids=[0] * int(leaf.sum()),
            target_weights=joined("value")[leaf, 0, 1].tolist(),
        )
        return [ensemble]


@dataclass
class LinearSvm:
    """Its risk is the logistic function of the margin, on standardised features."""

    NAME = "svm"

    penalty: float = 0.01
    """C. Neighbouring frames repeat each other, so each counts for little."""

    def fit(self, rows: Rows, labels: NDArray[np.bool_]) -> None:
        scaler = StandardScaler().fit(rows)
        svm = LinearSVC(C=self.penalty, class_weight="balanced", dual=False, tol=1e-3)
        svm.fit(scaler.transform(rows), labels)
        self.mean, self.weights = scaler.mean_, svm.coef_[0] / scaler.scale_
        self.bias = svm.intercept_

    def risks(self, rows: Rows) -> NDArray[Any]:
        return np.asarray(expit((rows - self.mean) @ self.weights + self.bias))

    def nodes(self) -> list[NodeProto]:
        return [
            constant("mean", self.mean),
            constant("weights", self.weights[:, None]),
            constant("bias", self.bias),
            helper.make_node("Sub", ["features", "mean"], ["centred"]),
            helper.make_node("Gemm", ["centred", "weights", "bias"], ["margin"]),
            helper.make_node("Sigmoid", ["margin"], ["risk"]),
        ]


class Classifier(Protocol):
    def fit(self, rows: Rows, labels: NDArray[np.bool_]) -> None: ...

    def risks(self, rows: Rows) -> NDArray[Any]: ...

    def nodes(self) -> list[NodeProto]: ...


def save_classifier(
    path: Path, classifier: Classifier, width: int, about: Mapping[str, Any]
) -> None:
    """A model from `features` (rows, width) to `risk` (rows, 1), described by `about`."""
    graph = helper.make_graph(
        classifier.nodes(),
        about["kind"],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, width])],
        [helper.make_tensor_value_info("risk", TensorProto.FLOAT, [None, 1])],
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    proto = helper.make_model(graph, opset_imports=versions, ir_version=8, producer_name="tactree")
    models.save_graph(path, about, proto)


def constant(name: str, value: Any) -> NodeProto:
    tensor = numpy_helper.from_array(np.asarray(value, np.float32))
    return helper.make_node("Constant", [], [name], value=tensor)
