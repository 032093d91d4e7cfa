"""Exercise 8 of 13: the whole training loop.

Until now, tttac played the games and called the optimiser for you. Here you
write the whole program: one-step actor-critic, as in section 13.5 of Sutton
and Barto. It plays one game at a time, and it learns after every move:

    δ    = r + γ·V(s′) − V(s), with V(s′) = 0 if the game has ended
    loss = −log π(a|s) · δ + δ²

As before, V(s′) gets no gradient, and δ is only a weight in the first term.

`env` is a Gymnasium environment. The opponent's reply is part of each step.

    state, info = env.reset()
    next_state, reward, done, truncated, info = env.step(cell)
    logits, value = model(state)

    state    (cells,)   a NumPy array: +1 my stone, −1 the other's, 0 free
    cell     an int, counted from 0
    logits   (cells,)   not masked yet
    value    ()         V(s)

The model takes the state as it is, but a mask must be a tensor: make it with
torch.as_tensor. γ is settings.gamma, and the learning rate is settings.rate.

After each optimiser step, write `yield loss.item()`. This pauses your
function, so that tttac can draw the agent. tttac also decides when to stop.
"""

import torch
from torch.distributions import Categorical


def train(model, env, settings):
    # Make an Adam optimiser. Then play games for ever, and for each move:
    #   1. Get the logits and V(s). Mask the taken cells, and sample a move.
    #   2. Play the move.
    #   3. Compute δ and the loss.
    #   4. Clear the old gradients, compute the new ones, and take a step.
    #   5. Yield the loss, and go on from the new state.
    raise NotImplementedError  # Replace this line with your code.
