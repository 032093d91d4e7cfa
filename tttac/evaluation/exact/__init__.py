"""Figures that are computed over the whole game tree, and not sampled.

- `outcome_probabilities`: the probability of a win, a draw and a loss. The others build on it.
- `greedy_strength`: how strong an agent is when it always plays its likeliest move.
- `played_strength`: how strong it is as it really plays, which may be by sampling.
- `losing_lines`: a whole game that the agent can lose.
- `mistakes`: single positions in which its likeliest move is wrong.
- `policy_values`: V^π, the true value that its critic estimates.
"""
