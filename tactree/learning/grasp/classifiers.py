"""The classifiers that grasps need besides those of `learning.classifiers`, with the same ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, helper
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from tactree.learning.classifiers import Classifier, Forest, LinearSvm, Rows, constant

Labels = NDArray[np.bool_]
MOST_EXAMPLES = 2500
"""A kernel machine's cost grows with the square of its examples, so it learns from no more."""
_SHARPNESS = 2.0
"""Log odds for each unit of an SVM's margin, which is about what Platt's scaling finds."""


def some_of(labels: Labels) -> NDArray[np.intp]:
    """At most `MOST_EXAMPLES`, evenly spread. A class that is rare is kept whole."""
    classes = sorted((np.flatnonzero(labels == label) for label in (False, True)), key=len)
    chosen, room = [], MOST_EXAMPLES
    for members, most in zip(classes, (room // 2, room), strict=True):
        count = min(len(members), most, room)
        chosen.append(members[np.arange(count) * len(members) // count])
        room -= count
    return np.sort(np.concatenate(chosen))


class KernelSvm(LinearSvm):
    """Its rows are a kernel's values, with a column for each example that it is fitted to."""

    def fit(self, rows: Rows, labels: Labels) -> None:
        # Some kernels hardly vary, and `penalty` should mean the same for all.
        variance = max(float(rows.diagonal().mean() - rows.mean()), 1e-9)
        svm = SVC(C=self.penalty / variance, kernel="precomputed", class_weight="balanced")
        svm.fit(rows, labels)
        self.mean, self.weights = np.zeros(len(rows)), np.zeros(len(rows))
        self.weights[svm.support_] = _SHARPNESS * svm.dual_coef_[0]
        self.bias = _SHARPNESS * svm.intercept_


class Logistic(LinearSvm):
    def fit(self, rows: Rows, labels: Labels) -> None:
        fitted = LogisticRegression(class_weight="balanced", max_iter=1000)
        # A weight on every row is C, which scikit-learn 1.10 replaces with a name that 1.9 lacks.
        fitted.fit(rows, labels, np.full(len(rows), self.penalty))
        self.mean = np.zeros(rows.shape[1])
        self.weights, self.bias = fitted.coef_[0], fitted.intercept_


class GaussianSvm:
    """Its kernel is wide, so that an object unlike any known still gets a smooth answer."""

    def fit(self, rows: Rows, labels: Labels) -> None:
        some = some_of(labels)
        self.gamma = 1 / max(4 * float(rows.var(axis=0).sum()), 1e-9)
        svm = SVC(kernel="precomputed", class_weight="balanced")
        svm.fit(rbf_kernel(rows[some], gamma=self.gamma), labels[some])
        self.supports = rows[some][svm.support_]
        self.weights, self.bias = _SHARPNESS * svm.dual_coef_.T, _SHARPNESS * svm.intercept_

    def risks(self, rows: Rows) -> NDArray[Any]:
        likeness = rbf_kernel(rows, self.supports, gamma=self.gamma)
        return np.asarray(expit(likeness @ self.weights + self.bias)[:, 0])

    def nodes(self) -> list[NodeProto]:
        """−γ |x − s|² is 2γ x·s − γ |s|² − γ |x|²."""
        return [
            constant("supports", 2 * self.gamma * self.supports.T),
            constant("offsets", -self.gamma * np.square(self.supports).sum(axis=1)),
            constant("gamma", self.gamma),
            constant("weights", self.weights),
            constant("bias", self.bias),
            helper.make_node("Gemm", ["features", "supports", "offsets"], ["products"]),
            helper.make_node("ReduceSumSquare", ["features"], ["squares"], axes=[1]),
            helper.make_node("Mul", ["squares", "gamma"], ["own"]),
            helper.make_node("Sub", ["products", "own"], ["exponents"]),
            helper.make_node("Exp", ["exponents"], ["likeness"]),
            helper.make_node("Gemm", ["likeness", "weights", "bias"], ["margin"]),
            helper.make_node("Sigmoid", ["margin"], ["risk"]),
        ]


class ExtraTrees(Forest):
    """Its thresholds are drawn by chance, so it leans less on any level than a random forest."""

    def fit(self, rows: Rows, labels: Labels) -> None:
        self.forest = ExtraTreesClassifier(
            self.trees,
            min_samples_leaf=max(3, len(rows) // 2000),
            class_weight="balanced",
            random_state=self.seed,
            n_jobs=self.jobs,
        ).fit(rows, labels)


@dataclass
class Vote:
    """The mean risk of its members."""

    members: Sequence[Classifier]

    def fit(self, rows: Rows, labels: Labels) -> None:
        for member in self.members:
            member.fit(rows, labels)

    def risks(self, rows: Rows) -> NDArray[Any]:
        return np.asarray(np.mean([member.risks(rows) for member in self.members], axis=0))

    def nodes(self) -> list[NodeProto]:
        nodes = []
        for number, member in enumerate(self.members):
            for node in member.nodes():
                for names in node.input, node.output:
                    names[:] = [
                        each if each == "features" else f"{number}/{each}" for each in names
                    ]
                nodes.append(node)
        risks = [f"{number}/risk" for number in range(len(self.members))]
        return [*nodes, helper.make_node("Mean", risks, ["risk"])]
