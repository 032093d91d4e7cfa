"""The batch that a loss is tried on: a few short games, with random logits and random values."""

from collections.abc import Sequence

import torch
from torch import Tensor

from tttac.agent.networks.layers import NetworkOutput, legal_moves
from tttac.learning.algorithm import BUILT_IN_ALGORITHM
from tttac.learning.batch import Batch, make_batch
from tttac.learning.policy import action_distribution, best_value, state_value
from tttac.learning.rollout import Rollout, Transition
from tttac.learning.settings import WHOLE, Settings
from tttac.learning.vector_env import Observation

# There are 73 moves, a number that no other axis has. Every position has four or more free cells,
# which is enough to tell the gradient of log π(a|s) from the gradient of the entropy.
LENGTHS = torch.tensor([6, 5, 6, 4, 6, 3, 5, 6, 2, 5, 6, 4, 1, 6, 5, 3])
LAST_REWARDS = torch.tensor([1, 1, -1, 1, 0, -1, -1, 1, 1, 0, 1, -1, 1, -1, 1, 1])
LONGEST_GAME = 6
ALL_GAMES = tuple(range(len(LENGTHS)))
GAME_OF_ONE_MOVE = int(LENGTHS.argmin())
_CELLS = 9


def noise(*shape: int, seed: int) -> Tensor:
    """Numbers between −1 and 1, which are the same every time."""
    return 2 * torch.rand(shape, generator=torch.Generator().manual_seed(seed)) - 1


def example_batch(settings: Settings, scale: float, games: Sequence[int] = ALL_GAMES) -> Batch:
    """Self-play, laid out as in training. Every reward and value is multiplied by `scale`."""
    chosen = list(games)
    shape = (LONGEST_GAME + 1, len(LENGTHS), _CELLS)
    order_of_play = noise(len(LENGTHS), _CELLS, seed=0).argsort(1)[chosen]
    logits = noise(*shape, seed=1)[:, chosen]
    critic = scale * noise(*shape, seed=2)[:, chosen]

    observations = _observations(order_of_play)
    legal = legal_moves(observations.boards)
    distribution = action_distribution(logits, legal)
    if not settings.heads.q:
        outputs = NetworkOutput(logits, critic[..., 0])
    elif settings.heads.actor:
        outputs = NetworkOutput(logits, state_value(distribution.probs, critic), critic)
    else:
        outputs = NetworkOutput(logits, best_value(critic, legal), critic)

    actions = order_of_play.T[: LONGEST_GAME + 1]
    last_turns = LENGTHS[chosen] - 1
    transitions = Transition(
        actions=actions,
        log_probs=distribution.log_prob(actions),
        entropies=distribution.entropy(),
        rewards=scale * (observations.turns == last_turns) * LAST_REWARDS[chosen],
        dones=(observations.turns >= last_turns).float(),
    )
    rollout = Rollout(
        observations=Observation._make(x[:-1] for x in observations),
        outputs=NetworkOutput._make(None if x is None else x[:-1] for x in outputs),
        transitions=Transition._make(x[:-1] for x in transitions),
        next_observations=Observation._make(x[1:] for x in observations),
        next_outputs=NetworkOutput._make(None if x is None else x[1:] for x in outputs),
    )
    whole_games = settings.changed({"rollout": WHOLE, "opponent": "self"})
    return make_batch(rollout, whole_games, BUILT_IN_ALGORITHM)


def _observations(order_of_play: Tensor) -> Observation:
    turn_of_cell = order_of_play.argsort(1)
    turns = torch.arange(LONGEST_GAME + 1).unsqueeze(1).repeat(1, len(order_of_play))
    players = 1.0 - 2 * (turns % 2)
    is_taken = turn_of_cell < turns.unsqueeze(-1)
    owners = 1.0 - 2 * (turn_of_cell % 2)
    boards = is_taken * owners * players.unsqueeze(-1)
    return Observation(boards.unflatten(-1, (3, 3)), players, turns)


def moves_later(batch: Batch, field: Tensor, moves: int) -> Tensor:
    """The field's entry some moves later in the same game, for the player who moves now."""
    by_step = batch.layout.unflatten(field)
    later = torch.cat([by_step[moves:], torch.zeros_like(by_step[:moves])])
    sign = -1 if moves % 2 else 1
    return sign * batch.layout.flatten(later)
