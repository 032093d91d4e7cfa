"""Exercise 13 of 13: proximal policy optimisation (PPO).

Games cost time, so PPO takes several optimiser steps on each batch. After the
first step, the policy is no longer the one that played the games. The ratio ρ
(rho) says how far a move's probability has changed. PPO stops rewarding that
change once ρ has left the range from 1 − ε to 1 + ε in the helpful direction:

    ρ           = π(a|s) / π_old(a|s)
    A           = target − V_old(s)
    actor loss  = −mean(min(ρ·A, clip(ρ, 1 − ε, 1 + ε)·A))
    critic loss = mean((target − V(s))²)
    loss        = actor loss + critic loss − β · mean(entropy)

Because of the min, a change in the harmful direction is never clipped, so the
gradient can always undo it.

    batch.log_prob       (moves,)   log π(a|s) now       has a gradient
    batch.value          (moves,)   V(s) now             has a gradient
    batch.entropy        (moves,)                        has a gradient
    batch.old_log_prob   (moves,)   log π(a|s) when the move was played
    batch.old_value      (moves,)   V(s) when the move was played
    batch.target         (moves,)   the critic's target: V_old(s) + GAE
    settings.clip        ε
    settings.entropy     β
"""

import torch


def loss(batch, settings):
    raise NotImplementedError  # Replace this line with your code.
