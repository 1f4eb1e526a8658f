"""Fitting and predicting.

CPU time on one thread. Motions are fitted with 7 components, from arrays in memory; the peers only
fit, and tactree also aligns and regresses. The primitive has 50 basis functions, and its peer is
`CartesianDMP` in steps of 10 ms, a tenth of its default work. scikit-learn's `predict` has the same
forest, and gets its features for free. Our choice of a touch is the mean from the 181st to the
220th, with every fit of the kernel that falls due; the peer's kernel is fixed.
"""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle

import numpy as np
from scipy.optimize import direct
from scipy.spatial.transform import Rotation
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.mixture import GaussianMixture

from benchmarks.probing import ideal_touches
from benchmarks.speed import inputs
from benchmarks.speed.bench import Bench, cpu_seconds, cpu_seconds_once
from benchmarks.speed.tables import Row, duration, missing, race, row, timing
from tactree import Pose, load_cell
from tactree.core.table_files import read_table
from tactree.hal.sim.relief import random_relief
from tactree.learning.classifiers import save_classifier
from tactree.learning.insertion.pictures import take_pictures
from tactree.learning.insertion.setting import Setting
from tactree.learning.motion.demonstrations import Demonstration
from tactree.learning.motion.training import Recipe, learn
from tactree.learning.slip.collecting import RECIPE, collect, layout_of
from tactree.perception.hole_sight import HoleSight
from tactree.perception.motion_model import Track
from tactree.perception.primitive import Primitive
from tactree.perception.retargeting import detour, diverted
from tactree.perception.slip import SlipPredictor
from tactree.perception.slip_sensor import Sensor
from tactree.perception.surface.exploring import Explorer

COMPONENTS, BASIS = 7, 50


def rows(bench: Bench) -> Iterator[Row]:
    for part in reading, fitting, rolling_out, slipping, seeing, touching:
        yield from part(bench)


def reading(bench: Bench) -> Iterator[Row]:
    plain, german = bench.folder / "plain.csv", bench.folder / "german.csv"
    inputs.table(plain, inputs.POSE, np.random.default_rng(bench.seed).normal(size=(500_000, 8)))
    german.write_text(plain.read_text().replace(",", ";").replace(".", ","))

    def ours(path) -> float:
        return cpu_seconds(lambda: read_table(path).matrix(inputs.POSE), 3)

    what = "Reading and checking CSV"
    theirs = cpu_seconds(partial(np.loadtxt, plain, delimiter=",", skiprows=1), 1)
    yield race(what, "500,000 rows of 8", ours(plain), "`numpy.loadtxt`", theirs, 2)
    yield timing(what, "the same, with decimal commas", ours(german))


def fitting(bench: Bench) -> Iterator[Row]:
    def fit(motions: list[np.ndarray]):
        shown = [Demonstration("", it[:, 0], Track(it[:, 1:4], it[:, 4:])) for it in motions]
        return partial(learn, shown, Recipe(COMPONENTS))

    motions = inputs.motions(10, 10, 1000, bench.seed)
    mine = "Fitting a motion", "10 of 10 s at 1 kHz", cpu_seconds(fit(motions), 3)
    table = np.vstack(motions)
    turns = Rotation.from_quat(table[:, 4:], scalar_first=True)
    table = np.hstack((table[:, :4], (turns * turns[0].inv()).as_rotvec()))
    mixture = GaussianMixture(COMPONENTS, random_state=0)
    yield race(*mine, "scikit-learn", cpu_seconds_once(partial(mixture.fit, table)), 2)
    if find_spec("gmr"):
        from gmr import GMM

        mixture = GMM(COMPONENTS, random_state=0)
        yield race(*mine, "`gmr`", cpu_seconds_once(partial(mixture.from_samples, table)), 10)
    else:
        yield timing(*mine) | missing("`gmr`", "`pip install gmr`")
    for count, seconds in (100, 10), (10, 100):
        work = fit(inputs.motions(count, seconds, 1000, bench.seed))
        figure = f"{duration(cpu_seconds_once(work))}, in {megabytes(work):.0f} MB beyond the data"
        yield row(mine[0], f"{count} of {seconds} s", figure)


def megabytes(work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def rolling_out(bench: Bench) -> Iterator[Row]:
    (motion,) = inputs.motions(1, 5, 100, bench.seed)
    times, shown = motion[:, 0].copy(), motion[:, 1:].copy()
    primitive, goal = Primitive.imitating(shown, BASIS), Pose((0.5, 0, 0.3), rpy=(3, 0.2, 0.3))

    def elsewhere() -> None:
        path = primitive.roll_out(len(times))
        diverted(path, detour(path, goal))

    mine = "A primitive's roll-out", "5 s at 100 Hz, to a new goal", cpu_seconds(elsewhere)
    if not (find_spec("movement_primitives") and find_spec("movement_primitives.dmp_fast")):
        yield timing(*mine) | missing("`movement_primitives`", "see `--peers` in `--help`")
        return
    from movement_primitives.dmp import CartesianDMP

    peer = CartesianDMP(times[-1], dt=0.01, n_weights_per_dim=BASIS, int_dt=0.01)
    peer.imitate(times, shown)
    peer.configure(start_y=shown[0], goal_y=shown[-1])
    yield race(*mine, "`movement_primitives`, with Cython", cpu_seconds(peer.open_loop), 10)


def slipping(bench: Bench) -> Iterator[Row]:
    """The forest is trained here, by the shipped model's recipe."""
    cell, path = load_cell("slippery_object"), bench.folder / "slip.onnx"
    layout, recordings = layout_of(cell), collect(cell, 4, bench.seed, 1)
    sensor, classifier = Sensor.of_pad(layout.positions, layout.rate), RECIPE.classifier
    examples = RECIPE.examples(recordings, sensor)
    classifier.fit(examples.rows, examples.labels)
    save_classifier(path, classifier, examples.rows.shape[1], RECIPE.describe(sensor))

    samples = max((each.samples for each in recordings), key=len).astype(np.float64)

    def seconds(predictor: SlipPredictor) -> float:
        stride = predictor.model.features.stride
        ticks = cycle(samples[end - stride : end] for end in range(stride, len(samples), stride))
        return cpu_seconds(lambda: predictor.update(next(ticks)))

    what, features = "Predicting slip, with the features", cycle(examples.rows[:, None])
    theirs = cpu_seconds(lambda: classifier.forest.predict(next(features)))
    ours = seconds(SlipPredictor(layout, path))
    yield race(what, f"{classifier.trees} trees", ours, "scikit-learn", theirs, 100)
    yield timing(what, "the shipped model", seconds(SlipPredictor(layout)), 50e-6)


def seeing(bench: Bench) -> Iterator[Row]:
    setting, sight = Setting.of(load_cell("peg_held")), HoleSight()
    pairs = cycle(take_pictures(setting, 50, seed=bench.seed, varied=False).pairs)
    seconds = cpu_seconds(lambda: sight.locate(*next(pairs)))
    yield timing("Finding the hole", "two pictures of 96 px", seconds, 0.001)


def touching(bench: Bench) -> Iterator[Row]:
    relief = random_relief(np.random.default_rng(bench.seed))
    truth, high = ideal_touches(relief), np.array((relief.x[-1], relief.y[-1], 0.2))
    explorer, costs = Explorer(-high, high), []
    places = [explorer.next_place()]

    def choose(touch: np.ndarray) -> None:
        explorer.found(places[-1], touch)
        explorer.reached(None, 0.99, 0.0)
        places.append(explorer.next_place())

    for _ in range(220):
        costs.append(cpu_seconds_once(partial(choose, np.append(places[-1], truth(places[-1])))))
    touches, bounds = explorer.surface().contacts[:200], [(-side, side) for side in high[:2]]

    def peer() -> None:
        model = GaussianProcessRegressor(RBF(0.05), alpha=1e-4, normalize_y=True, optimizer=None)
        model.fit(touches[:, :2], touches[:, 2])
        direct(lambda place: -model.predict([place], return_std=True)[1][0], bounds)

    theirs = "scikit-learn's GP with SciPy's DIRECT", cpu_seconds(peer, 3)
    yield race("Choosing a touch", "200 points", np.mean(costs[180:]), *theirs, 2)
