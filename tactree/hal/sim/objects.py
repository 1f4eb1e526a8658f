"""What can stand in a simulated cell. Reading these imports no physics.

Every object's frame has z up. A part's origin is the middle of its underside, which is what
`pick` and `place` expect; a hole's origin is the middle of its mouth.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import pi
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from tactree.core.chance import Between, Dice
from tactree.core.geometry import Pose
from tactree.core.quantities import (
    Angle,
    Force,
    Length,
    Mass,
    NonNegative,
    Position,
    Positive,
    Range,
    Stiffness,
)
from tactree.hal.gripper import Gripper
from tactree.hal.sim.joints import Hinge, Slide
from tactree.hal.sim.relief import Relief, random_relief, read_relief
from tactree.hal.sim.samples import Catalogue

Shape: TypeAlias = Literal["square", "triangle", "pentagon", "hexagon", "round"]
Share: TypeAlias = Annotated[float, Range(min=0, max=1)]
_LID = 0.3
"""The share of a closed carton's height that its lid and tucked-in flaps keep rigid."""


@dataclass(frozen=True)
class Variation:
    """How far an object may lie from `at`, either way, along and about its own axes."""

    x: NonNegative[Length] = 0.0
    y: NonNegative[Length] = 0.0
    z: NonNegative[Length] = 0.0
    roll: NonNegative[Angle] = 0.0
    pitch: NonNegative[Angle] = 0.0
    yaw: NonNegative[Angle] = 0.0


@dataclass(frozen=True)
class Held:
    """A part starts in the hand, which is where `pick` would have it for a part at `at`."""

    height: Positive[Length] = 0.035
    """How far above its underside it is gripped."""
    force: Positive[Force] = 40.0
    above: str | None = None
    """An earlier object. Hand and part are raised until the part is `by` over its origin."""
    by: Between[NonNegative[Length]] = field(default=Between(0.01, 0.01))

    def tell(self, gripper: Gripper) -> None:
        """Leave the interface as `pick` would have."""
        gripper.grasp(self.force)
        gripper.part = Pose((0, 0, self.height), rpy=(pi, 0, 0))


@dataclass(frozen=True)
class Oversize:
    """A flaw that some parts have."""

    chance: Share
    by: Between[Positive[Length]]


@dataclass(frozen=True)
class PressFit:
    """Over the last `travel` of a hole, a part goes on only when pushed with `force`."""

    force: Positive[Force]
    travel: Positive[Length]


@dataclass(frozen=True, kw_only=True)
class Placed:
    at: Pose = field(default_factory=Pose)
    """Where the object nominally is."""
    at_each: tuple[Pose, ...] = ()
    """Makes a group, with a member at each pose: `name.0`, `name.1`... `at` is then relative."""
    chance: Share = 1.0
    """The share of trials in which it is there. Each member of a group has its own luck."""
    vary: Variation = field(default_factory=Variation)
    on: str | None = None
    """An earlier object that carries this one along when it varies."""
    held: Held | None = None
    """For a loose part that starts in the hand. `vary` then moves it between the fingers."""
    grip_friction: Between[Positive[float]] | None = None
    """The coefficient of friction between this object and any finger's pad. By default, 0.7."""


@dataclass(frozen=True, kw_only=True)
class Peg(Placed):
    """A loose prism with sharp edges, standing upright. One flat side faces +y."""

    type: Literal["peg"] = "peg"
    shape: Shape = "square"
    size: Positive[Length] = 0.02
    """The width along y, between the fingers."""
    length: Positive[Length] = 0.05
    mass: Between[Positive[Mass]] = field(default=Between(0.05, 0.05))
    oversize: Oversize | None = None
    """With this chance, its size is larger by this much."""


@dataclass(frozen=True, kw_only=True)
class Hole(Placed):
    """A fixed block with a blind hole, without a chamfer, for the peg of this shape and size."""

    type: Literal["hole"] = "hole"
    shape: Shape = "square"
    size: Positive[Length] = 0.02
    """The width of the peg that it is made for. Neither this nor the shape is read from a peg."""
    clearance: Between[Length] = field(default=Between(0.0001, 0.0001))
    """The hole's width minus the peg's. It may be negative."""
    depth: Positive[Length] = 0.015
    wall: Positive[Length] = 0.02
    """How thick the block is around and under it."""
    press_fit: PressFit | None = None

    def __post_init__(self) -> None:
        if self.press_fit and self.press_fit.travel >= self.depth:
            raise ValueError("the press fit fills the hole; keep its travel under the depth")
        if self.size + self.clearance.low <= 0:
            raise ValueError("the clearance leaves no hole; keep it above minus the size")


@dataclass(frozen=True, kw_only=True)
class Box(Placed):
    """A block: fixed in place, or loose if it has a mass."""

    type: Literal["box"] = "box"
    size: Position
    mass: Between[Positive[Mass]] | None = None
    stroked: bool = False
    """For a fixed one that a probe or a finger slides along. Otherwise MuJoCo makes those hop."""

    def __post_init__(self) -> None:
        _refuse_flat(self.size)
        if self.stroked and self.mass:
            raise ValueError("only a fixed box can be stroked; remove stroked or mass")


@dataclass(frozen=True, kw_only=True)
class Carton(Placed):
    """A closed, loose carton. Its top is stiffened by the lid, and below that its walls give."""

    type: Literal["carton"] = "carton"
    size: Position
    mass: Between[Positive[Mass]]
    stiffness: Between[Positive[Stiffness]] = field(default=Between(1000.0, 2000.0))
    """Against a push at its foot from the side, while its top is held."""

    def __post_init__(self) -> None:
        _refuse_flat(self.size)

    @property
    def reach(self) -> float:
        """From a panel's hinge to its free edge."""
        return float(self.size[2]) * (1 - _LID)


@dataclass(frozen=True, kw_only=True)
class OpenCarton(Placed):
    """A carton with no top, fixed by its floor, whose walls give. Its origin is a hole's."""

    type: Literal["open_carton"] = "open_carton"
    size: Position
    """The length and width of the box that it is made for, and its own depth."""
    clearance: Between[Length] = field(default=Between(0.001, 0.001))
    """Its inner width minus the box's. It may be negative."""
    stiffness: Between[Positive[Stiffness]] = field(default=Between(1000.0, 2000.0))
    """Of one wall against a push at its rim."""

    def __post_init__(self) -> None:
        _refuse_flat(self.size)
        if self.size[:2].min() + self.clearance.low <= 0:
            raise ValueError("the clearance leaves no opening; keep it above minus the size")

    @property
    def reach(self) -> float:
        """From a panel's hinge to its free edge."""
        return float(self.size[2])


def _refuse_flat(size: Position) -> None:
    if not (size > 0).all():
        raise ValueError("each side of a box must be longer than zero")


@dataclass(frozen=True)
class Offset:
    """Along an object's own axes."""

    x: Between[Length] = field(default=Between(0.0, 0.0))
    y: Between[Length] = field(default=Between(0.0, 0.0))
    z: Between[Length] = field(default=Between(0.0, 0.0))


@dataclass(frozen=True, kw_only=True)
class Solid(Placed):
    """A loose box, upright cylinder or ball, whose every measure may be drawn for each trial."""

    type: Literal["solid"] = "solid"
    shape: Literal["box", "cylinder", "ball", "round", "any"]
    """`round` draws a cylinder or a ball for each trial, and `any` draws one of all three."""
    width: Between[Positive[Length]]
    """Along y, between the fingers. It is the diameter of a cylinder or a ball."""
    height: Between[Positive[Length]] | None = None
    """Of a box or a cylinder. By default, its width."""
    length: Between[Positive[Length]] | None = None
    """Of a box, along x. By default, its width."""
    mass: Between[Positive[Mass]]
    centre: Offset = field(default_factory=Offset)
    """How far its centre of mass lies from its middle."""
    middle: Positive[Length] | None = None
    """If given, it stands on a post, with its middle this far above `at` whatever its size."""

    def __post_init__(self) -> None:
        heights = [
            self.width if form == "ball" else self.height or self.width for form in self.forms
        ]
        if self.middle and self.middle < max(height.high for height in heights) / 2:
            raise ValueError("its middle is lower than half its height; raise it")
        if self.middle and self.held:
            raise ValueError("a part that is held stands on no post; remove middle or held")

    @property
    def forms(self) -> tuple[str, ...]:
        """The shapes that it may have."""
        choices = {"round": ("cylinder", "ball"), "any": ("box", "cylinder", "ball")}
        return choices.get(self.shape, (self.shape,))


@dataclass(frozen=True, kw_only=True)
class Lump(Placed):
    """A loose, convex thing on a flat foot, whose shape is drawn for each trial."""

    type: Literal["lump"] = "lump"
    length: Between[Positive[Length]]
    width: Between[Positive[Length]]
    height: Between[Positive[Length]]
    mass: Between[Positive[Mass]]
    waist: Between[Annotated[float, Range(min=0.1, max=0.9)]] = field(default=Between(0.5, 0.5))
    """Where it is widest, as a share of its height."""
    profile: Between[Annotated[float, Range(min=0.1, max=2)]] = field(default=Between(1.0, 1.0))
    """Seen from the side: 0.1 is square, 1 round and 2 pointed."""
    outline: Between[Annotated[float, Range(min=0.1, max=2)]] = field(default=Between(1.0, 1.0))
    """The same, seen from above."""


@dataclass(frozen=True, kw_only=True)
class Sample(Placed):
    """A ridged, springy plate of 60 × 30 mm on a rail along y. Its origin is its top's middle."""

    type: Literal["sample"] = "sample"
    catalogue: Catalogue = field(default_factory=Catalogue)
    material: NonNegative[int] = 0
    """Its number in the catalogue. With 0, each trial draws one."""
    stranger: bool = False
    """Draw a material that is not in the catalogue."""

    def __post_init__(self) -> None:
        if self.material > (count := self.catalogue.count):
            cure = f'choose from 1 to {count}, or set "stranger"'
            raise ValueError(f"the catalogue has no material {self.material}; {cure}")
        if self.material and self.stranger:
            raise ValueError('a stranger is none of the materials; leave "material" at 0')


@dataclass(frozen=True, kw_only=True)
class Terrain(Placed):
    """A fixed, rigid surface, centred on its origin, with its lowest point 20 mm above that."""

    type: Literal["surface"] = "surface"
    cloud: Path | None = None
    """A CSV file of points, with the columns x, y and z. By default, each trial draws a shape."""

    def __post_init__(self) -> None:
        if self.cloud:
            read_relief(self.cloud)

    def relief(self, dice: Dice, name: str) -> Relief:
        return read_relief(self.cloud) if self.cloud else random_relief(dice.stream(f"{name}.form"))


@dataclass(frozen=True, kw_only=True)
class Imported(Placed):
    """The bodies of an MJCF file. Their names, and their joints', become `object/name`."""

    mjcf: Path
    slides: Mapping[str, Slide] = field(default_factory=dict)
    hinges: Mapping[str, Hinge] = field(default_factory=dict)
    """Stops, friction and force curves for joints of the file, by name, drawn for each trial."""


SceneObject: TypeAlias = (
    Peg | Hole | Box | Carton | OpenCarton | Solid | Sample | Lump | Terrain | Imported
)
