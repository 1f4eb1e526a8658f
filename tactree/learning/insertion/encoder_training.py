"""Training the encoder on fresh synthetic pictures, in rounds that can be resumed."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from math import cos, degrees, pi
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tactree.learning.insertion.encoder import ERROR_SCALE, MIRROR_Y, SIGNED, Encoder
from tactree.learning.insertion.pictures import LOT, Pictures, take_lot, take_pictures
from tactree.learning.insertion.setting import Setting
from tactree.runs.workers.pool import Pool

_WARM_UP = 0.03
"""The share of the training over which the learning rate rises."""
_HELD_OUT, _HELD_OUT_SEED = 600, -1
_NEAR = 0.3
"""Of `ERROR_SCALE`. Beyond this a miss counts by its logarithm, so hopeless views do not rule."""


@dataclass(frozen=True)
class Schedule:
    rounds: int = 20
    pairs: int = 5000
    """New in each round."""
    passes: int = 3
    """Rounds for which a pair is kept, and so how often it is seen."""
    batch: int = 64
    rate: float = 2e-3
    regress: bool = True
    """Whether to learn the error itself, besides its signs."""
    fresh: bool = True
    """If not, the first round's pictures serve for all, and a round is an epoch."""
    annealed: bool = True
    """Whether the rate warms up and then falls to zero."""
    decay: float = 0.05
    for_policy: bool = False
    """Whether the pictures are those that a policy will meet."""


PAPER = Schedule(
    pairs=30_000,
    passes=1,
    batch=32,
    rate=1e-4,
    regress=False,
    fresh=False,
    annealed=False,
    decay=0,
    for_policy=True,
)
"""Plain Adam on the signs alone, for 20 epochs of 60,000 pictures."""


class EncoderTraining:
    def __init__(
        self,
        encoder: Encoder,
        setting: Setting,
        schedule: Schedule,
        seed: int,
        pool: Pool | None = None,
    ) -> None:
        self.encoder = encoder.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = torch.optim.AdamW(
            encoder.parameters(), weight_decay=schedule.decay, fused=True
        )
        self._setting, self.schedule, self._seed = setting, schedule, seed
        self._pool = pool or Pool(1)
        self._take = partial(take_pictures, setting, for_policy=schedule.for_policy)
        self._device = next(encoder.parameters()).device

    def rounds(self, done: int = 0) -> Iterator[dict[str, float]]:
        """Train on from so many rounds, and after each yield the loss and the held-out scores."""
        schedule = self.schedule
        if done == schedule.rounds:
            return
        count = min(_HELD_OUT, schedule.pairs)
        held_out = self._take(count, _HELD_OUT_SEED, varied=False)
        earlier = range(max(done - schedule.passes + 1, 0), done)
        kept = deque(map(self._pictures, earlier), maxlen=schedule.passes)
        for number in range(done, schedule.rounds):
            if schedule.fresh or not kept:
                kept.append(self._pictures(number))
            yield {"loss": self._train(kept, number), **self._score(held_out)}

    def state_dict(self) -> dict[str, Any]:
        return {"weights": self.encoder.state_dict(), "optimiser": self.optimiser.state_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.encoder.load_state_dict(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])

    def _pictures(self, number: int) -> Pictures:
        pairs, (width, height) = self.schedule.pairs, self._setting.size
        first = (self._seed * 10_000 + (number if self.schedule.fresh else 0)) * pairs
        starts = range(0, pairs, LOT)
        take = partial(take_lot, self._take, first + pairs)
        lots = self._pool.map(take, (first + start for start in starts))
        taken = Pictures(np.empty((pairs, 2, height, width, 3), "B"), np.empty((pairs, 4), "f"))
        for start, lot in zip(starts, lots, strict=True):
            taken.pairs[start : start + LOT], taken.errors[start : start + LOT] = lot
        return taken

    def _train(self, kept: deque[Pictures], number: int) -> float:
        schedule, chance = self.schedule, np.random.default_rng((self._seed, number))
        order = chance.permutation(len(kept) * schedule.pairs)
        batches = np.array_split(order, max(len(order) // schedule.batch, 1))
        self.encoder.train()
        total = torch.zeros((), device=self._device)  # Reading it each step would stall a GPU.
        for step, batch in enumerate(batches):
            progress = (number + (step + 1) / len(batches)) / schedule.rounds
            share = min(progress / _WARM_UP, (1 + cos(pi * progress)) / 2)
            self.optimiser.param_groups[0]["lr"] = schedule.rate * (
                share if schedule.annealed else 1
            )
            chosen = [divmod(index, schedule.pairs) for index in batch.tolist()]
            pairs = self._tensor(np.stack([kept[lot].pairs[row] for lot, row in chosen]))
            errors = self._tensor(np.stack([kept[lot].errors[row] for lot, row in chosen]))
            errors = errors / ERROR_SCALE.to(errors)
            if self._setting.mirrored and chance.integers(2):
                pairs, errors = pairs.flip(3), errors * MIRROR_Y.to(errors)
            loss = self._loss(pairs, errors)
            self.optimiser.zero_grad()
            torch.autograd.backward(loss)
            self.optimiser.step()
            total += loss.detach()
        return total.item() / len(batches)

    def _loss(self, pairs: Tensor, errors: Tensor) -> Tensor:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._has_bfloat16()):
            _, guess, logits = self.encoder(pairs)
        positive = (errors[:, SIGNED] > 0).float()
        loss = functional.binary_cross_entropy_with_logits(logits, positive)
        if self.schedule.regress:
            return 0.2 * loss + torch.log1p((guess - errors).abs() / _NEAR).mean()
        return loss

    def _has_bfloat16(self) -> bool:
        """Where the processor has it, training is twice as fast; elsewhere, far slower."""
        if self._device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported())
        return bool(torch.cpu._is_avx512_bf16_supported())

    @torch.no_grad()
    def _score(self, held_out: Pictures) -> dict[str, float]:
        self.encoder.eval()
        outputs = [self.encoder(pairs) for pairs in torch.split(self._tensor(held_out.pairs), 50)]
        _, guess, logits = (torch.cat(each).cpu() for each in zip(*outputs, strict=True))
        errors = torch.from_numpy(held_out.errors)
        scores = {"signs_right": ((logits > 0) == (errors[:, SIGNED] > 0)).float().mean().item()}
        if self.schedule.regress:
            x, y, z, yaw = (guess * ERROR_SCALE - errors).abs().median(0).values.tolist()
            scores |= {"miss_x [mm]": x * 1e3, "miss_y [mm]": y * 1e3, "miss_z [mm]": z * 1e3}
            scores["miss_yaw [deg]"] = degrees(yaw)
        return scores

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)
