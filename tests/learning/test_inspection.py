"""The figures of an update, against their definitions."""

import pytest
import torch
from torch.distributions import Categorical, kl_divergence

from tests.helpers import new_run, stepped


def test_the_logged_figures_follow_their_definitions():
    batches = []

    def loss(batch, settings):
        batches.append(batch)
        delta = batch.target - batch.value
        return (-batch.log_prob * delta.detach() + delta**2).mean()

    run = stepped(new_run(aids="off", batch=64, loss=loss), 30)
    batch = batches[-1]
    figures = run.metrics | run.diagnostics(run.player())

    with torch.no_grad():
        new_logits = run.learner.model(batch.boards).logits.masked_fill(~batch.legal, -1e30)
        old = batch.distribution
        kl = kl_divergence(old, Categorical(logits=new_logits)).mean()
        target = batch.reward + run.settings.gamma * batch.next_value
        delta = target - batch.value
        one_hot = torch.eye(9)[batch.action]
        logit_gradients = delta[:, None] * (one_hot - old.probs)
        expected = {
            "kl": kl,
            "explained_variance": 1 - delta.var() / target.var(),
            "gradient_variance": logit_gradients.var(0, correction=0).sum(),
            "actor_loss": -(delta * batch.log_prob).mean(),
            "critic_loss": delta.square().mean(),
            "entropy": old.entropy().mean(),
        }
    assert expected["explained_variance"] > 0.05
    for name, value in expected.items():
        assert figures[name] == pytest.approx(value.item(), rel=0.01), name
