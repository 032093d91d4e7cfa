"""The strongest baseline: self-play A2C on pgx, compiled whole by JAX, and tuned.

It has symmetry and exploring starts too. 128 games feed an 18-64-64-10 network; 32 updates make
one compiled call; the weights that are judged are a moving average.
"""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pgx
from clock import POSITIONS, TREE, options, race

from tttac.game.board import CLASSIC
from tttac.game.symmetry import symmetry_permutations

jax.config.update("jax_cpu_enable_async_dispatch", False)
GAMES, UNROLL, GAMMA, BONUS, EXPLORING, SMOOTHING = 128, 32, 0.95, 0.2, 0.8, 0.05
ENV, OPTIMISER = pgx.make("tic_tac_toe"), optax.adam(0.01, 0.9, 0.99)
GOES_TO = symmetry_permutations(CLASSIC)
COLOUR = (~TREE.x_to_move).astype(np.int32)
STONES = np.where(POSITIONS == 0, -1, (POSITIONS < 0) ^ COLOUR[:, None]).astype(np.int32)


@jax.vmap
def state_of(index):
    colour, stones = jnp.asarray(COLOUR)[index], jnp.asarray(STONES)[index]
    blank = ENV.init(jax.random.key(0))
    placed = blank.replace(
        _x=blank._x._replace(color=colour, board=stones),
        current_player=colour,
        legal_action_mask=stones == -1,
    )
    return placed.replace(observation=ENV.observe(placed))


def evaluate(layers, state):
    """Logits in the standard orientation, V, and the real cell behind each logit."""
    own, other = state.observation.reshape(-1, 9, 2).astype(jnp.float32).transpose(2, 0, 1)
    turn = ((own - other) @ np.float32(3.0**GOES_TO).T).argmax(1)
    real = jnp.asarray(GOES_TO.argsort(1))[turn]
    board = jnp.take_along_axis(own - other, real, 1, mode="promise_in_bounds")
    signal = jnp.hstack([board == 1, board == -1]).astype(jnp.float32)
    for depth, layer in enumerate(layers):
        signal = (jax.nn.relu(signal) if depth else signal) @ layer["w"] + layer["b"]
    return jnp.where(board == 0, signal[:, :9], -1e9), signal[:, 9], real


def objective(layers, state, uniform):
    logits, value, real = evaluate(layers, state)
    log_pi = jax.nn.log_softmax(logits)
    running = jnp.exp(log_pi) @ np.tri(9, dtype=np.float32).T
    picked = jnp.arange(9) == (running <= running[:, 8:] * uniform[:, None]).sum(1)[:, None]
    following = jax.vmap(ENV.step)(state, (real * picked).sum(1))
    reward = following.rewards[:, 0] * (1 - 2 * state.current_player)
    onward = evaluate(jax.lax.stop_gradient(layers), following)[1] * ~following.terminated
    delta = reward - GAMMA * onward - value
    gain = jax.lax.stop_gradient(delta) * (log_pi * picked).sum(1)
    entropy = -(jnp.exp(log_pi) * log_pi).sum(1)
    return jnp.mean(delta**2 - gain - BONUS * entropy), following


def one_update(learner, luck):
    layers, smooth, moments, state = learner
    uniform, start = luck
    gradient, following = jax.grad(objective, has_aux=True)(layers, state, uniform)
    change, moments = OPTIMISER.update(gradient, moments)
    layers = optax.apply_updates(layers, change)
    state = jax.vmap(optax.tree.where)(following.terminated, state_of(start), following)
    return (layers, optax.incremental_update(layers, smooth, SMOOTHING), moments, state), None


@jax.jit
def many_updates(learner, key):
    key, draw = jax.random.split(key)
    uniform, lot = jax.random.uniform(draw, (2, UNROLL, GAMES))
    start = jnp.where(lot < EXPLORING, lot / EXPLORING * TREE.size, 0).astype(jnp.int32)
    return jax.lax.scan(one_update, learner, (uniform, start))[0], key


@jax.jit
def all_scores(layers):
    logits, _, real = evaluate(layers, state_of(jnp.arange(TREE.size)))
    return jnp.take_along_axis(logits, real.argsort(1), 1)


@jax.jit
def new_learner(layers):
    return layers, layers, OPTIMISER.init(layers), state_of(jnp.zeros(GAMES, jnp.int32))


def main():
    chosen = options()
    normal = np.random.default_rng(chosen.seed).standard_normal
    layers = [
        {
            "w": normal(shape, np.float32) * scale / shape[0] ** 0.5,
            "b": np.zeros(shape[1], np.float32),
        }
        for shape, scale in (((18, 64), 1), ((64, 64), 1), ((64, 10), 0.1))
    ]
    now = [new_learner(layers), jax.random.key(chosen.seed)]
    jax.block_until_ready(many_updates(*now))  # compiling is off the clock

    def learn():
        now[:] = jax.block_until_ready(many_updates(*now))

    race(learn, lambda: all_scores(now[0][1]), chosen.budget)


main()
