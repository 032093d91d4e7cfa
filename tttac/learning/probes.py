"""Looking into an update after it was made. Nothing here changes the run."""

import numpy as np
import torch
from torch import Tensor

from tttac.agent.network import Outputs
from tttac.game.arrays import Host, to_host
from tttac.game.symmetry import images
from tttac.learning.batch import Batch
from tttac.learning.returns import td_error
from tttac.learning.selfplay import SelfPlay
from tttac.learning.settings import Settings
from tttac.learning.transition import Transition


def _estimates_and_errors(batch: Batch, gamma: float) -> tuple[Tensor, Tensor]:
    seen = batch.seen
    estimate = batch.here(seen.value) if seen.q is None else batch.chosen(seen.q)
    return estimate, td_error(batch, estimate, seen.value, gamma)


@torch.no_grad()
def diagnose(batch: Batch, now: Outputs, gamma: float) -> dict[str, float]:
    """How far the update moved the policy, and how much of its targets the critic explained."""
    before, positions = batch.seen, len(now.value)
    change = before.policy[:, :positions] * (before.log_policy[:, :positions] - now.log_policy)
    figures = {"kl": max(batch.mean(batch.here(change.sum(0))).item(), 0.0)}
    estimate, delta = _estimates_and_errors(batch, gamma)
    missed, spread = (batch.mean((x - batch.mean(x)) ** 2) for x in (delta, estimate + delta))
    if spread > 1e-9:
        figures["explained_variance"] = (1 - missed / spread).item()
    return figures


@torch.no_grad()
def pick_example(
    batch: Batch, advantage: Tensor, games: SelfPlay, settings: Settings, wanted: Host | None
) -> Transition:
    """The move with the largest advantage; from the `wanted` position, if a game was there."""
    world, weight, counted = games.world, to_host(advantage), to_host(batch.weight) > 0
    # A symmetric network learns a position from any of its images.
    turns = images(settings.board)[: None if settings.symmetry else 1]
    matches = np.zeros((1, *weight.shape), bool)
    if wanted is not None:
        seen = np.stack([world.positions(states) for states in games.visited], 1)
        matches = (seen[turns] == wanted[:, None, None]).all(1)
    interest = counted * (1 + np.abs(weight)) * (1 + 1000 * matches.any(0))
    t, game = at = divmod(int(interest.argmax()), settings.batch)
    turn, state = turns[matches[:, t, game].argmax()], games.visited[t][..., game : game + 1]

    slots, row, slot = world.real_cells(state)[:, 0].argsort()[turn], batch.row[at], batch.cell[at]
    copies = counted & to_host((batch.row == row) & (batch.cell == slot))
    estimate, delta = _estimates_and_errors(batch, settings.gamma)
    after = [*games.visited, games.reached][t + 1] if batch.onward[at] else None
    return Transition(
        position=world.positions(state)[turn, 0],
        cell=slots.tolist().index(int(slot)),
        reward=batch.reward[at].item(),
        next_position=None if after is None else world.positions(after)[turn, game],
        value=estimate[at].item(),
        next_value=0.0 if after is None else batch.there(batch.seen.value)[at].item(),
        delta=delta[at].item(),
        weight=float(weight[at]),
        mean_weight=float(weight[copies].mean()),
        copies=int(copies.sum()),
        policy=to_host(batch.seen.policy[:, row])[slots],
        position_value=batch.seen.value[row].item(),
    )
