"""One file for each method. To add one, copy `a2c.py` and list it here."""

from tttac.learning.method import Method
from tttac.learning.methods import a2c, a3c, ppo, q_critic, q_learning, reinforce, textbook

METHODS: dict[str, Method] = {
    file.METHOD.name: file.METHOD
    for file in (a2c, textbook, reinforce, q_critic, q_learning, a3c, ppo)
}
