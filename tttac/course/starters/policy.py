"""An agent of your own, with no learning. This one likes the centre: teach it to win and block.

tttac eval policy.py                    give its exact strength
tttac --agent policy.py                 play against it
tttac profiles import policy.py mine    save it as the agent "mine", which holds no code
"""


def policy(position: str) -> list[float]:
    """A weight for each cell of a position such as "XO./.X./...". The heaviest free cell is played.

    X is to move when both sides have as many stones.
    """
    weights = [1.0 if mark == "." else 0.0 for mark in position.replace("/", "")]
    weights[4] *= 2
    return weights
