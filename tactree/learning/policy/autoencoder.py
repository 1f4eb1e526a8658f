"""A variational autoencoder whose small state has linear dynamics and explains the reward."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tactree.core.quantities import Array
from tactree.learning.policy.rollouts import Episode, steps_of

HIDDEN, BATCH, LEARNING_RATE = 64, 128, 3e-3
_EVIDENCE = 15.0
"""How many independent numbers an observation is worth. Neighbouring pixels repeat each other."""
_REWARD_EVIDENCE, _DYNAMICS_EVIDENCE = 5.0, 60.0
_FLOOR = 1e-3
"""Of the noise variances, in units of the data's own."""
_DYNAMICS_FLOOR = 1e-3
"""Beyond this share of its variance, a state gains nothing by being more predictable."""
_LEAST_VARIANCE = 0.3
"""A direction of the state that varies less is hardly in use, and is not stretched further."""


@dataclass(frozen=True)
class Encoder:
    """Affine layers with tanh between them. With no layers, the state is the observation."""

    layers: Sequence[tuple[Array, Array]] = ()

    def __call__(self, observations: Array) -> Array:
        values = observations
        for number, (matrix, bias) in enumerate(self.layers):
            values = (np.tanh(values) if number else values) @ matrix + bias
        return values.astype(float)


class Autoencoder(nn.Module):
    """From z ~ q(z | x) it predicts x, the next x by way of z' = A z + B a + c, and the reward.

    Each prediction is Gaussian with the variance that fits best, so that its loss is the
    logarithm of its squared error, and no weight has to suit the data's noise.
    """

    centre: Tensor
    scale: Tensor
    whitening: Tensor
    unexplained: Tensor
    """The share of the observations' variance that the last batch's reconstruction missed."""

    def __init__(self, observation: int, action: int, latent: int, *, alike: bool) -> None:
        """`alike` says that all of an observation's numbers have one unit, as pixels do."""
        super().__init__()
        self._alike = alike
        self.encode = _network(observation, 2 * latent)
        self.decode = _network(latent, observation)
        self.move = nn.Linear(latent + action, latent)
        self.reward = _network(latent + action, 1)
        self.register_buffer("centre", torch.zeros(observation))
        self.register_buffer("scale", torch.ones(observation))
        self.register_buffer("unexplained", torch.ones(()))
        self.register_buffer("whitening", torch.eye(2 * latent, latent))

    def fit(self, episodes: Sequence[Episode], steps: int) -> None:
        """Train on from the present weights."""
        seen, actions, rewards, following = (
            torch.tensor(each, dtype=torch.float32) for each in steps_of(episodes)
        )
        variance = seen.var(dim=0, correction=0)
        variance = variance.mean().expand_as(variance) if self._alike else variance
        self.centre, self.scale = seen.mean(dim=0), torch.where(variance > 0, variance.sqrt(), 1)
        seen, following = ((each - self.centre) / self.scale for each in (seen, following))
        rewards = (rewards - rewards.mean()) / (rewards.std(correction=0).item() or 1.0)
        optimiser = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for rows in torch.randint(len(seen), (steps, BATCH)):
            loss, unexplained = self._loss(
                seen[rows], actions[rows], rewards[rows], following[rows]
            )
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
        self.unexplained = unexplained.detach()
        with torch.no_grad():
            states = self.encode(seen).chunk(2, dim=1)[0]
            covariance = states.T.cov(correction=0).reshape(states.shape[1], -1)
            values, vectors = torch.linalg.eigh(covariance)
            self.whitening[: len(values)] = vectors / values.clamp(min=_LEAST_VARIANCE).sqrt()

    def encoder(self) -> Encoder:
        """The mean of q(z | x), whitened, for observations as they come."""
        layers = [
            (each.weight.detach().numpy().T.copy(), each.bias.detach().numpy().copy())
            for each in self.encode
            if isinstance(each, nn.Linear)
        ]
        matrix = layers[0][0] / self.scale.numpy()[:, None]
        layers[0] = matrix, layers[0][1] - self.centre.numpy() @ matrix
        whitening = self.whitening.numpy()
        layers[-1] = layers[-1][0] @ whitening, layers[-1][1] @ whitening
        return Encoder(layers)

    def _loss(
        self, seen: Tensor, actions: Tensor, rewards: Tensor, following: Tensor
    ) -> tuple[Tensor, Tensor]:
        mean, log_variance = self.encode(seen).chunk(2, dim=1)
        state = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        acted = torch.cat([state, actions], dim=1)
        decoded = self.decode(torch.cat([state, state + self.move(acted)]))
        now, then = map(nn.functional.mse_loss, decoded.chunk(2), (seen, following))
        reward = nn.functional.mse_loss(self.reward(acted)[:, 0], rewards)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(dim=1).mean()
        misfit = _EVIDENCE * ((now + _FLOOR).log() + (then + _FLOOR).log())
        misfit += _REWARD_EVIDENCE * (reward + _FLOOR).log()
        after = self.encode(following).chunk(2, dim=1)[0]
        misfit += _DYNAMICS_EVIDENCE * _nonlinearity(torch.cat([mean, actions], dim=1), after)
        return misfit + divergence, now


def _nonlinearity(causes: Tensor, effects: Tensor) -> Tensor:
    """log det of the share of the effects' covariance that the best linear map leaves.

    Without it, the state winds about to tell fine details apart, and a kernel takes its folds
    for neighbours. No shrinking or shearing of the state lowers it.
    """
    causes, effects = causes - causes.mean(dim=0), effects - effects.mean(dim=0)
    gram = causes.T @ causes + 1e-3 * torch.eye(causes.shape[1])
    left = effects - causes @ torch.linalg.solve(gram, causes.T @ effects)
    identity = torch.eye(effects.shape[1])
    whole, rest = (each.T @ each + 1e-3 * identity for each in (effects, left))
    return torch.logdet(rest + _DYNAMICS_FLOOR * whole) - torch.logdet(whole)


def _network(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, HIDDEN),
        nn.Tanh(),
        nn.Linear(HIDDEN, HIDDEN),
        nn.Tanh(),
        nn.Linear(HIDDEN, outputs),
    )
