"""One-step actor-critic, as a loss of your own.

tttac check loss.py                                   compare its gradients with the true ones
tttac --code loss.py                                  watch it learn
tttac train mine --code loss.py --until unbeatable    train it, and save the agent
"""


def loss(batch, settings):
    # δ is the critic's surprise: how much better the move turned out than V(s) expected.
    delta = batch.reward + settings.gamma * batch.next_value - batch.value
    actor_loss = -batch.log_prob * delta.detach()  # only a weight, so it must not train the critic
    critic_loss = delta**2
    return (actor_loss + critic_loss - 0.1 * batch.entropy).mean()
