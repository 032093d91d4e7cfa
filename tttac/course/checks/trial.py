"""A batch in which nothing is sampled, from a "network" that is two tables.

Every order of play from one position is played once. That gives each move its true frequency
under the uniform policy, so a plain mean over the batch is an exact expectation.
"""

from dataclasses import fields, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tttac.agent.networks.layers import NetworkOutput, legal_moves, positions_of
from tttac.game.arrays import NDArray
from tttac.game.board import CLASSIC
from tttac.game.tree import index_among, tree_below
from tttac.learning.algorithm import BUILT_IN_ALGORITHM
from tttac.learning.batch import Batch, make_batch
from tttac.learning.guards import guarded_loss
from tttac.learning.q_values import ActorAndQ, EpsilonGreedy
from tttac.learning.rollout import Rollout, RolloutCollector, Transition
from tttac.learning.settings import WHOLE, Settings
from tttac.learning.vector_env import BoardRules, VectorEnv
from tttac.support.errors import UserCodeError
from tttac.training.failures import explained

# XO./..X/... with O to move. Wins, losses and draws all follow, and none at once.
ROOT = np.array([-1, 1, 0, 0, 0, -1, 0, 0, 0], np.int8)
TREE = tree_below(CLASSIC, ROOT.tobytes())
UNIFORM = TREE.played / TREE.played.sum(0)
EVERY_GAME = np.array(list(permutations(np.flatnonzero(ROOT == 0))))

_WITH_GRADIENTS = ("log_prob", "entropy", "value", "q")
_IN_REWARDS = ("reward", "returns", "value", "old_value", "next_value", "q")


def noise(*shape: int) -> NDArray:
    """The same numbers every time, between −1 and 1."""
    return np.random.default_rng(0).uniform(-1, 1, shape)


def cosine(a: NDArray, b: NDArray) -> float:
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return float((a * b).sum() / lengths) if lengths else 0.0


class _Tables(nn.Module):
    def __init__(self, logits: NDArray, critic: NDArray) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.tensor(logits.T, dtype=torch.float32))
        self.critic = nn.Parameter(torch.tensor(critic.T, dtype=torch.float32))

    def forward(self, boards: Tensor) -> NetworkOutput:
        index = torch.tensor(index_among(TREE.positions, positions_of(boards).numpy()))
        return NetworkOutput(self.logits[index], self.critic[index])


def _scripted_batch(settings: Settings, model: nn.Module, games: NDArray) -> Batch:
    """Play the given games, and lay them out as training does."""
    env = VectorEnv(
        BoardRules(CLASSIC, "cpu"), lambda: torch.tensor(ROOT[:, None]).tile(len(games))
    )
    env.prepare()
    collector = RolloutCollector(model, env, BUILT_IN_ALGORITHM, torch.Generator())
    observations = [env.observe()]
    outputs = []
    transitions = []
    for scripted in torch.tensor(games.T):
        legal = legal_moves(observations[-1].boards)
        is_legal = legal.gather(1, scripted[:, None]).squeeze(1)  # A finished game has restarted.
        actions = torch.where(is_legal, scripted, legal.int().argmax(1))
        log_probs, entropies, output = collector.evaluate_actions(observations[-1].boards, actions)
        outputs.append(output)
        transitions.append(Transition(actions, log_probs, entropies, *env.step(actions)))
        observations.append(env.observe())
    outputs.append(model(observations[-1].boards))
    rollout = Rollout.from_steps(observations, outputs, transitions)
    return make_batch(rollout, settings, BUILT_IN_ALGORITHM)


class Pulls(NamedTuple):
    """Which way a step down the loss moves each of a batch's entries: minus its gradient."""

    log_prob: Tensor
    entropy: Tensor
    value: Tensor
    q: Tensor


class ExactBatch:
    """A user's loss on one batch. Tables have the tree's layout, with positions last."""

    def __init__(
        self,
        settings: Settings,
        *,
        critic_error: float = 0.0,
        logits: NDArray | None = None,
        games: NDArray = EVERY_GAME,
    ) -> None:
        self.settings = settings.changed(
            {"batch": len(games), "rollout": WHOLE, "opponent": "self"}
        )
        heads = settings.heads
        if heads.actor:
            q, value = TREE.evaluate_policy(UNIFORM, settings.gamma)
        else:
            q, value = TREE.backward_induction(
                lambda q, layer: np.where(TREE.played[:, layer], q, -1).max(0), settings.gamma
            )
        self.true_advantage: NDArray = (q - value) * TREE.played
        truth = q if heads.q else value
        self.critic_error: NDArray = critic_error * noise(*truth.shape)
        self._tables = _Tables(0 * q if logits is None else logits, truth + self.critic_error)
        model: nn.Module = self._tables
        if heads.q:
            self.critic_error *= TREE.played
            model = (
                ActorAndQ(model, BUILT_IN_ALGORITHM)
                if heads.actor
                else EpsilonGreedy(model, BUILT_IN_ALGORITHM, 1.0)
            )
        self.batch = _scripted_batch(self.settings, model, games)
        self.position: NDArray = index_among(
            TREE.positions, positions_of(self.batch.boards).numpy()
        )
        self.action: NDArray = self.batch.action.numpy()
        self.visits: NDArray = np.bincount(self.position, minlength=TREE.size)

    def scaled(self, factor: float) -> Batch:
        """The same games, played for other stakes."""
        held = {name: getattr(self.batch, name) for name in _IN_REWARDS}
        return replace(self.batch, **{n: factor * x for n, x in held.items() if x is not None})

    def pulls(self, batch: Batch | None = None) -> Pulls:
        """Runs the loss, on a copy that it may change as it likes."""
        batch, code = batch or self.batch, self.settings.code
        assert code is not None
        held = {field.name: getattr(batch, field.name) for field in fields(batch)}
        leaves = {
            name: x.detach().requires_grad_(x.requires_grad)
            for name, x in held.items()
            if isinstance(x, Tensor)
        }
        copy = replace(batch, **{name: x.clone() for name, x in leaves.items()})  # type: ignore[arg-type]
        delta = copy.reward + self.settings.gamma * copy.next_value - copy.old_value
        copy.target = copy.old_value + copy.advantage(delta, self.settings)
        total = guarded_loss(code)(copy, self.settings)
        try:
            total.backward()
        except RuntimeError as error:
            raise explained(error, self.settings, "cpu") from error
        gradients = [getattr(leaves.get(name), "grad", None) for name in _WITH_GRADIENTS]
        pulls = Pulls(*(torch.zeros_like(batch.reward) if x is None else -x for x in gradients))
        if not all(pull.isfinite().all() for pull in pulls):
            raise UserCodeError(
                f"{code.name}: the loss is a number, but its gradient is NaN or infinite: "
                "look for a square root, a logarithm or a division at 0"
            )
        return pulls

    def on_logits(self, pull_on_log_prob: NDArray) -> NDArray:
        """Σ pull · ∇log π(a|s), under the uniform policy."""
        total = np.zeros(TREE.played.shape)
        np.add.at(total, (self.action, self.position), pull_on_log_prob)
        return np.asarray(total - UNIFORM * total.sum(0))

    def on_critic(self, pulls: Pulls) -> NDArray:
        """The mean pull on each entry of the critic's table."""
        pairs = [(self.batch.value, pulls.value), (self.batch.q, pulls.q)]
        total = sum((x * pull).sum() for x, pull in pairs if x is not None and x.requires_grad)
        assert isinstance(total, Tensor)
        (gradient,) = torch.autograd.grad(total, self._tables.critic, retain_graph=True)
        return np.asarray(gradient.numpy().T / np.maximum(self.visits, 1))
