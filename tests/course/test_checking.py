"""Losses and models as students write them."""

import inspect
from pathlib import Path

import pytest
import torch

from tttac.course.check import check
from tttac.learning import methods
from tttac.support.errors import UserError

PREAMBLE = """\
import torch
import torch.nn.functional as F
def normalised(x, eps=1e-8): return (x - x.mean()) / (x.std() + eps)
def loss(batch, settings):
    lp, H, V, V2 = batch.log_prob, batch.entropy, batch.value, batch.next_value
    r, G, done, g = batch.reward, batch.returns, batch.done, settings.gamma
    d = r + g * V2 - V
    ratio = (lp - batch.old_log_prob).exp()
"""
USUAL = "return (-lp * d.detach() + d**2 - 0.1 * H).mean()"

RIGHT = {
    "three lines": USUAL,
    "sum": "return (-lp * d.detach() + d**2).sum()",
    "tiny": "return 1e-6 * (-lp * d.detach() + d**2 - 0.1 * H).mean()",
    "huge": "return 1e6 * (-lp * d.detach() + d**2 - 0.1 * H).mean()",
    "mixed scales": "return (-lp * d.detach()).sum() + 1e-3 * (d**2).mean() - 0.01 * H.mean()",
    "half square": "return (-lp * d.detach() + 0.5 * d**2 - settings.entropy * H).mean()",
    "mse": "return -(lp * d.detach()).mean() + F.mse_loss(V, r + g * V2)",
    "rmse": "return -(lp * d.detach()).mean() + F.mse_loss(V, G).sqrt()",
    "huber": "return -(lp * d.detach()).mean() + F.smooth_l1_loss(V, r + g * V2)",
    "narrow huber": "return -(lp * (G - V).detach()).mean() + F.huber_loss(V, G, delta=0.1)",
    "semi-gradient": "return (-(lp + V) * d.detach()).mean()",
    "error reversed": "e = V - r - g * V2; return (lp * e.detach() + e**2).mean()",
    "reinforce": "return -(lp * G).mean()",
    "mean baseline": "return -(lp * (G - G.mean())).mean()",
    "constant baseline": "return -(lp * (G - 0.5)).mean()",
    "learned baseline": "return (-lp * (G - V.detach()) + (G - V)**2).mean()",
    "no baseline": "return (-lp * (r + g * V2) + d**2).mean()",
    "normalised": "return (-lp * normalised(d.detach()) + d**2 - 0.01 * H).mean()",
    "normalised, no epsilon": "return (-lp * normalised(G, 0) - 0.01 * H).mean()",
    "clipped advantage": "return (-lp * d.detach().clamp(-0.5, 0.5) + d**2).mean()",
    "advantage": "A = batch.advantage(d.detach(), settings)\n"
    "return (-lp * A + (A + V.detach() - V)**2).mean()",
    "gae": "A = batch.sum_ahead(d.detach(), g * 0.95)\n"
    "return (-lp * A + (A + V.detach() - V)**2).mean()",
    "three steps": "A = batch.sum_ahead(d.detach(), g, 3); return (-lp * A + d**2).mean()",
    "half and half": "e = (d + G - V) / 2; return (-lp * e.detach() + e**2).mean()",
    "ppo": "A = normalised(d.detach())\n"
    "return (-torch.min(ratio * A, ratio.clamp(0.8, 1.2) * A) + (G - V)**2 - 0.01 * H).mean()",
    "weighted critic": "return (-ratio * d.detach() + ratio.detach() * d**2).mean()",
    "done again": f"d = r + g * V2 * (1 - done) - V; {USUAL}",
    "where": f"d = torch.where(done.bool(), r, g * V2) - V; {USUAL}",
    "own gamma": f"d = r + 0.99 * V2 - V; {USUAL}",
    "odd gamma": f"d = r + 0.937 * V2 - V; {USUAL}",
    "own gamma, huber": "t = r + 0.99 * V2\n"
    "return -(lp * normalised(t - V.detach())).mean() + F.huber_loss(V, t)",
    "own gamma, gae": "A = batch.sum_ahead(r + 0.99 * V2 - V.detach(), 0.99 * 0.95)\n"
    "return (-lp * A + (G - V)**2).mean()",
    "own returns": "return -(lp * batch.sum_ahead(r, 0.99)).mean()",
    "the book's I": "return (g**batch.turn * (-lp * d.detach() + d**2)).mean()",
    "all columns": "d = d[:, None]; return (-lp[:, None] * d.detach() + d**2).mean()",
    "dot": "return -lp @ d.detach() + d @ d",
    "in place": f"r += g * V2; d = r - V; {USUAL}",
    "bonus by log_prob": "return (-lp * (d - 0.1 * lp).detach() + d**2).mean()",
}

# Each has the checks that fail, and words from the first of their messages.
WRONG = {
    "return (lp * d.detach() + d**2).mean()": ("actor", "minus sign"),
    "return (lp * G).mean()": ("actor", "minus sign"),
    "return (lp * normalised(d.detach()) + d**2 - 0.1 * H).mean()": ("actor", "minus sign"),
    "return (ratio * d.detach() + d**2).mean()": ("actor", "minus sign"),
    f"d = V - G; {USUAL}": ("actor", "minus sign"),
    "return (-lp * d + d**2).mean()": ("detach", "not detached"),
    "return (-lp * (G - V)).sum() + F.smooth_l1_loss(V, G)": ("detach", "not detached"),
    "return (-lp * normalised(d) + d**2).mean()": ("detach", "not detached"),
    "return (-ratio * normalised(d) + d**2).mean()": ("detach", "not detached"),
    "return (-lp * d).mean()": ("detach", "not detached"),
    "return (lp * d + d**2 + H).mean()": ("actor detach entropy", "minus sign"),
    "return (-lp * d.detach()).mean()": ("critic", "never learns"),
    f"d = d.detach(); {USUAL}": ("critic", "never learns"),
    "return (-lp * (G - V.detach())).mean()": ("critic", "never learns"),
    "return (-lp * (r + g * V2)).mean()": ("critic", "never learns"),
    "return (-lp.detach() * d.detach() + d**2).mean()": ("actor", "actor never learns"),
    "return (-lp.detach() * d + d**2).mean()": ("actor critic", "actor never learns"),
    "return (d**2).mean()": ("actor", "actor never learns"),
    f"d = r + g * V - V2; {USUAL}": ("actor critic", "swapped"),
    "return (-lp * (r + g * V - V2).detach() + d**2).mean()": ("actor", "swapped"),
    "return (-lp * d.detach() + (r + g * V - V2)**2).mean()": ("critic", "swapped"),
    "return -(lp * r).mean()": ("actor", "reward stands in place"),
    f"d = r - V; {USUAL}": ("actor critic", "reward stands in place"),
    f"d = r + g * V2 * done - V; {USUAL}": ("actor critic", "reward stands in place"),
    "return (-lp * d.detach() + (r - V)**2).mean()": ("critic", "reward stands in place"),
    f"d = g * V2 - V; {USUAL}": ("actor critic", "reward is left out"),
    f"d = (r + g * V2) * (1 - done) - V; {USUAL}": ("actor critic", "must not mask it"),
    "return (-lp.exp() * d.detach() + d**2).mean()": ("actor", "not its exp()"),
    "return (-lp * d.detach().sign() + d**2).mean()": ("actor", "does not tell"),
    f"d = G + g * V2 - V; {USUAL}": ("actor critic", "counted twice"),
    f"d = r - g * V2 - V; {USUAL}": ("actor critic", "next_value has the wrong sign"),
    f"d = r + V2 - V; {USUAL}": ("actor critic", "γ is missing"),
    "return (-lp * (r + V2 - V).detach() + (G - V)**2).mean()": ("actor", "γ is missing"),
    "return -(lp * G).mean() + F.huber_loss(V, r + V2)": ("critic", "γ is missing"),
    f"d = r + g * g * V2 - V; {USUAL}": ("actor critic", "0.81 times"),
    f"d = r + g * V2 + V; {USUAL}": ("critic", "minus the return"),
    "return (-lp * d.detach() - d**2).mean()": ("critic", "pushed away"),
    "return (-lp * d.detach() + d).mean()": ("critic", "not squared"),
    "return (-lp * d.detach() + d.abs()).mean()": ("critic", "median"),
    "return (-lp * d.detach() + (normalised(G) - V)**2).mean()": ("critic", "never normalised"),
    "return (-lp * d.detach() + normalised(d)**2).mean()": ("critic", ""),
    "return (-lp * V.detach() + d**2).mean()": ("actor", "pushed alike"),
    "return -lp.mean() * d.detach().mean() + (d**2).mean()": ("actor", "pushed alike"),
    "return (-lp * d.detach()**2 + d**2).mean()": ("actor", "does not tell"),
    "return (-lp * (d + torch.cos(40 * d)).detach() + d**2).mean()": ("actor", "does not tell"),
    "return (-lp * d.detach() + d**2 + 0.01 * H).mean()": ("entropy", "wrong sign"),
    "return (-lp * normalised(G)).sum() + settings.entropy * H.mean()": ("entropy", "wrong sign"),
    "return (-lp * (d + 0.1 * lp).detach() + d**2).mean()": ("entropy", "wrong sign"),
    f"d = r + g * V2 - V[:, None]; {USUAL}": ("broadcast", "(B, B)"),
    "return (-lp.unsqueeze(1) * d.detach()).mean() + (d**2).mean()": ("broadcast", "(B, B)"),
    "return -(lp * d.detach()).mean() + F.mse_loss(V.view(-1, 1), G)": ("broadcast", "(B, B)"),
    f"d = r + g * V.roll(-1).detach() - V; {USUAL}": ("order", "next entry"),
    "return -(lp * r.flip(0).cumsum(0).flip(0)).mean()": ("order", "next entry"),
    "return -lp * d.detach() + d**2": ("runs", "scalar"),
    "return (d**2).mean().item()": ("runs", "not a float"),
    "return (d**2).mean().detach()": ("runs", "no gradient"),
    "return lp.log().mean()": ("runs", "NaN"),
    "return (0 * V).abs().sqrt().mean()": ("runs", "gradient is NaN"),
    "e = V.exp(); e += 1; return e.mean()": ("runs", "inplace"),
    "return batch.rewards": ("runs", "mine.py, line 9: AttributeError"),
    "return (": ("runs", "mine.py, line 9: SyntaxError"),
}


def written(text):
    Path("mine.py").write_text(text, encoding="utf-8")
    return "mine.py"


def with_body(body):
    return written(PREAMBLE + "".join(f"    {line}\n" for line in body.splitlines()))


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_loss_passes(name):
    verdict = check(with_body(RIGHT[name]))
    assert verdict.ok, verdict
    assert "follows the true policy gradient" in verdict.findings[1].message
    assert ("its own γ" in verdict.text(999)) == name.startswith(("own", "odd"))


@pytest.mark.filterwarnings("ignore:Using a target size")
@pytest.mark.parametrize("body", WRONG)
def test_a_wrong_loss_is_named(body):
    checks, words = WRONG[body]
    verdict = check(with_body(body))
    assert [fault.check for fault in verdict.faults] == checks.split(), verdict
    assert words in verdict.faults[0].message


@pytest.mark.parametrize("name", methods.METHODS)
def test_a_copy_of_each_method_passes(name):
    verdict = check(written(inspect.getsource(getattr(methods, name.replace("-", "_")))))
    assert verdict.ok, verdict


@pytest.mark.parametrize(
    ("module", "right", "wrong", "words"),
    [
        (methods.q_learning, "+ settings.gamma", "- settings.gamma", "wrong sign"),
        (methods.q_learning, "settings.gamma * ", "", "γ is missing"),
        (methods.q_critic, "batch.value).detach()", "batch.value)", "not detached"),
        (methods.q_critic, "batch.q - batch.value", "batch.value - batch.q", "minus sign"),
        (methods.q_critic, "+ critic_loss", "", "never learns"),
        (methods.ppo, "-(ratio", "(ratio", "minus sign"),
        (methods.a2c, "batch.value.detach()", "batch.value", "not detached"),
    ],
)
def test_a_spoiled_method_is_named(module, right, wrong, words):
    verdict = check(written(inspect.getsource(module).replace(right, wrong)))
    assert words in verdict.faults[0].message, verdict


def test_a_broadcast_never_meets_a_large_batch():
    sizes = []

    def loss(batch, settings):
        sizes.append(len(batch.reward))
        return -(batch.log_prob[:, None] * batch.returns).mean()

    assert not check(loss)
    assert max(sizes) < 100


def test_checking_leaves_the_global_generator_alone_and_needs_no_grad_mode():
    before = torch.get_rng_state()
    with torch.no_grad():
        assert check(written(MODEL.format("return self.actor(h), self.critic(h)[:, 0]")))
    assert torch.equal(before, torch.get_rng_state())


MODEL = """\
import torch
from torch import nn
class Model(nn.Module):
    def __init__(self, board):
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Flatten(), nn.Linear(board.cells, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1)
        )
        self.actor, self.critic = nn.Linear(16, board.cells), nn.Linear(16, 1)
        self.hidden = [nn.Linear(16, 16)]
    def forward(self, boards):
        h = self.trunk(boards)
        logits, values = self.actor(h), self.critic(h).squeeze(-1)
        {}
"""


@pytest.mark.parametrize("board", ["3x3", "6x7:4"])
@pytest.mark.parametrize(
    "ending",
    [
        "return logits, values.tanh()",
        "return logits.log_softmax(1), values",
        "return logits.masked_fill(boards.flatten(1) != 0, -torch.inf), values",
    ],
)
def test_a_right_model_passes(ending, board):
    verdict = check(written(MODEL.format(ending)), board=board)
    assert verdict.ok, verdict
    assert board in verdict.findings[-1].message


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("return logits, values[:, None]", ".squeeze(-1)"),
        ("return logits, values.squeeze()", "shape"),
        ("return logits", "(logits, values)"),
        ("return logits.log(), values", "NaN"),
        ("return logits, values + (0 * values).sqrt()", "gradient of the values is NaN"),
        ("return logits.detach(), values", "No gradient reaches the logits"),
        ("return logits, torch.zeros(len(boards))", "No gradient reaches the values"),
        ("return logits, 0 * values", "0 for every weight"),
        ("return self.actor(self.hidden[0](h)), values", "never trained"),
        ("return logits.softmax(1), values", "already probabilities"),
        ("return logits.log_softmax(0), values", "other boards"),
        ("return nn.functional.dropout(logits), values", "different answers"),
        ("return logits, values.sigmoid()", "never negative"),
        ("h += 1; return logits, values", "inplace"),
    ],
)
def test_a_wrong_model_is_named(ending, words):
    verdict = check(written(MODEL.format(ending)))
    assert words in verdict.faults[0].message, verdict


@pytest.mark.parametrize(
    ("code", "words"), [("absent.py", "cannot read"), (3, "a .py file"), (None, "a .py file")]
)
def test_what_is_not_code_is_refused(code, words):
    with pytest.raises(UserError, match=words):
        check(code)
