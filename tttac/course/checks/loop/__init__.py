"""Checking a whole training loop, by the gradients at each of its optimiser steps.

The loop's model is a table with a row for each position, so the gradients show which position each
part of the loss came from.
"""

import math
from collections.abc import Iterator

from torch.optim.optimizer import register_optimizer_step_pre_hook

from tttac.course.checks.loop.gradients import GAMMA, fault_in_actor, fault_in_critic
from tttac.course.checks.loop.recording import NoYieldError, RecordedMove, RecordingEnv, Table
from tttac.course.checks.verdict import Finding
from tttac.learning.code import Code
from tttac.support.errors import UserCodeError
from tttac.training.choosing import choose_settings
from tttac.training.own_loop import UsersLoop

_MOVES = 80
# A loop that samples from the policy is mistaken for another with a probability below e⁻¹².
_LOG_LIKELIHOOD_RATIO = 12
# Adam changes each weight by about its learning rate, so no network can learn with a larger one.
_LARGEST_RATE = 0.5
_FIXES_FOR_ERRORS = {
    "'ObservationModel' object has no attribute": (
        "Use only model(state) and model.parameters(). The loop must work with any layers."
    ),
    "too many values to unpack": "env.step returns five things, and env.reset returns two.",
    "backward through the graph a second time": (
        "Call model(state) again for each move, and call backward() only once on its results."
    ),
    "call reset()": "When done is True, begin a new game with env.reset().",
    "only supports boolean masks": "Make the mask with torch.as_tensor(state == 0).",
    "numpy.ndarray": "The state and its mask are NumPy arrays: use torch.as_tensor on them.",
}


def check_loop(code: Code) -> Iterator[Finding]:
    table = Table()
    env = RecordingEnv(table)
    try:
        yields = _record(code, table, env)
    except UserCodeError as error:
        if isinstance(error.__cause__, NoYieldError):
            message = (
                "Write `yield loss.item()` after each optimiser step. Your loop never gets there."
            )
            raise UserCodeError(message) from None
        for words, fix in _FIXES_FOR_ERRORS.items():
            if words in str(error):
                raise UserCodeError(f"{fix} {error}") from error
        raise
    moves = env.moves[:-1]  # The step for the last move may not have happened yet.
    if not moves:
        yield Finding("constant", False, "Play each move with the `env` that train is given.")
        return

    in_moves = _fault_in_moves(moves)
    in_steps = _fault_in_steps(moves, yields) or _fault_in_optimisers(env, moves)
    if not in_steps and not (table.actor.any() or table.critic.any()):
        in_steps = "Give the optimiser lr=settings.rate. Its steps do not change the weights."
    yield Finding("moves", not in_moves, in_moves or "It samples legal moves from the policy.")
    yield Finding("steps", not in_steps, in_steps or "Each move has one step with new gradients.")
    if in_moves or in_steps:  # The gradients would only show that fault again.
        yield Finding("gradients", False, "They can be checked when the fault above is fixed.")
        return

    in_actor = fault_in_actor(moves)
    in_critic = fault_in_critic(moves)
    if in_critic and in_critic == in_actor:
        in_critic = "The critic learns from the same wrong δ."
    yield Finding("actor", not in_actor, in_actor or "The actor's gradient is −δ·∇log π(a|s).")
    yield Finding("critic", not in_critic, in_critic or "V(s) moves toward a fixed r + γ·V(s′).")


def _record(code: Code, table: Table, env: RecordingEnv) -> int:
    """Make a short run, and return how often the loop yielded before its last move."""
    settings = choose_settings({"code": code}).changed({"gamma": GAMMA, "entropy": 0.05})
    loop = UsersLoop(code, table, env)
    yields = 0
    with register_optimizer_step_pre_hook(env.before_optimiser_step):
        while len(env.moves) < _MOVES and yields < 2 * _MOVES:
            table.calls_since_yield = 0
            loop.next_loss(settings, seed=yields)
            yields += 1
    return yields - 1


def _fault_in_moves(moves: list[RecordedMove]) -> str | None:
    first_rows = {move.row for move in moves if move.turn == 0}
    later_moves = [move for move in moves if move.turn > 0 and move.rows("actor")]
    if later_moves and all(move.rows("actor") <= first_rows for move in later_moves):
        return "Write state = next_state after each move. Your loop keeps the first state."
    if not all(move.legal[move.action] for move in moves):
        return "Mask the taken cells before you sample. Your loop played one, which loses the game."
    if any(move.gradient("actor")[~move.legal].abs().max() > 1e-7 for move in later_moves):
        return "Take log π(a|s) from the masked logits. The logits of taken cells get a gradient."
    if not any(move.done for move in moves):
        return "Call env.reset() only when a game has ended. No game was played to its end."

    # Compare how likely these moves are under the policy, and under two other ways to choose.
    sampled = 0.0
    uniform = 0.0
    greedy = 0.0
    for move in moves:
        share = 1 / int(move.legal.sum())
        is_likeliest = move.action == int(move.probs.argmax())
        sampled += math.log(move.probs[move.action])
        uniform += math.log(share)
        greedy += math.log(0.9 * is_likeliest + 0.1 * share)
    if greedy > sampled + _LOG_LIKELIHOOD_RATIO:
        return (
            "Choose the move with distribution.sample(), and not with argmax. The policy gradient "
            "is right only for moves that are sampled from the policy."
        )
    if uniform > sampled + _LOG_LIKELIHOOD_RATIO:
        return "Choose the move with distribution.sample(). Your moves do not follow the policy."
    return None


def _fault_in_steps(moves: list[RecordedMove], yields: int) -> str | None:
    without_step = [move for move in moves if not move.gradients]
    if len(without_step) == len(moves):
        return (
            "Call optimiser.zero_grad(), loss.backward() and optimiser.step(), in this order, on "
            "model.parameters(). No step had a gradient, so the model never learns."
        )
    if without_step:
        return (
            "Take an optimiser step after every move, also after the last move of a game. "
            f"{len(without_step)} of {len(moves)} moves had none."
        )
    if any(move.stepped_twice for move in moves):
        return "Take only one optimiser step for each move."
    for move in moves:
        if not move.rows("actor") | move.rows("critic") <= {move.row, move.next_row}:
            return (
                "Call optimiser.zero_grad() before each loss.backward(). Your steps also use the "
                "gradients of other moves."
            )
    if yields != len(moves):
        return (
            f"Yield once after each move. Your loop yielded {yields} times in {len(moves)} moves."
        )
    return None


def _fault_in_optimisers(env: RecordingEnv, moves: list[RecordedMove]) -> str | None:
    if env.optimisers and "trunk" not in env.optimisers:
        return "Give the optimiser all of model.parameters(). Some weights are never trained."
    optimisers = env.optimisers.get("actor", set())
    if any(group["lr"] > _LARGEST_RATE for each in optimisers for group in each.param_groups):
        return "Give the optimiser lr=settings.rate. Your learning rate is far too large."
    games = sum(move.done for move in moves)
    has_running_means = any(each.state for each in optimisers)
    if has_running_means and len(optimisers) >= max(games, 2):
        return (
            "Make the optimiser once, and then play games for ever. Yours is made again for each "
            "move or game, so it loses its running means of the gradient."
        )
    return None
