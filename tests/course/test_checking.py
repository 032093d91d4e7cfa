"""Losses and models as students write them."""

import inspect
import re
from pathlib import Path

import pytest
import torch

import tttac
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
    "weighted critic": "return (-lp * d.detach() + ratio.detach() * d**2).mean()",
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
    "return (ratio * d.detach() + d**2).mean()": ("actor clipping", "minus sign"),
    f"d = V - G; {USUAL}": ("actor", "minus sign"),
    "return (-lp * d + d**2).mean()": ("detach", "not detached"),
    "return (-lp * (G - V)).sum() + F.smooth_l1_loss(V, G)": ("detach critic", "not detached"),
    "return (-lp * normalised(d) + d**2).mean()": ("detach", "not detached"),
    "return (-ratio * normalised(d) + d**2).mean()": ("clipping detach", "never clipped"),
    "return (-lp * d).mean()": ("detach critic", "not detached"),
    "return (lp * d + d**2 + H).mean()": ("actor detach entropy", "minus sign"),
    "return (-lp * d.detach()).mean()": ("critic", "never learns"),
    f"d = d.detach(); {USUAL}": ("critic", "never learns"),
    "return (-lp * (G - V.detach())).mean()": ("critic", "never learns"),
    "return (-lp * (r + g * V2)).mean()": ("critic", "never learns"),
    "return (-lp.detach() * d.detach() + d**2).mean()": ("actor", "actor never learns"),
    "return (-lp.detach() * d + d**2).mean()": ("actor detach", "actor never learns"),
    "return (d**2).mean()": ("actor", "actor never learns"),
    f"d = r + g * V - V2; {USUAL}": ("actor critic", "swapped"),
    "return (-lp * (r + g * V - V2).detach() + d**2).mean()": ("actor", "swapped"),
    "return (-lp * d.detach() + (r + g * V - V2)**2).mean()": ("critic", "swapped"),
    "return -(lp * r).mean()": ("actor", "reward stands in place"),
    f"d = r - V; {USUAL}": ("actor critic", "reward stands in place"),
    f"d = r + g * V2 * done - V; {USUAL}": ("actor critic", "done is the wrong way round"),
    "return (-lp * d.detach() + (r - V)**2).mean()": ("critic", "reward stands in place"),
    f"d = g * V2 - V; {USUAL}": ("actor critic", "reward is left out"),
    f"d = (r + g * V2) * (1 - done) - V; {USUAL}": ("actor critic", "do not multiply it"),
    "return (-lp.exp() * d.detach() + d**2).mean()": ("actor", "not its exp()"),
    "return (-lp * d.detach().sign() + d**2).mean()": ("actor", "not a sum"),
    f"d = G + g * V2 - V; {USUAL}": ("actor critic", "counted twice"),
    f"d = r - g * V2 - V; {USUAL}": ("actor critic", "next_value has the wrong sign"),
    f"d = r + V2 - V; {USUAL}": ("actor critic", "γ is missing"),
    "return (-lp * (r + V2 - V).detach() + (G - V)**2).mean()": ("actor", "γ is missing"),
    "return -(lp * G).mean() + F.huber_loss(V, r + V2)": ("critic", "γ is missing"),
    f"d = r + g * g * V2 - V; {USUAL}": ("actor critic", "0.81 times"),
    f"d = r + g * V2 + V; {USUAL}": ("actor critic", "baseline is added"),
    "return (-lp * d.detach() - d**2).mean()": ("critic", "pushed away"),
    "return (-lp * d.detach() + d).mean()": ("critic", "not squared"),
    "return (-lp * d.detach() + d.abs()).mean()": ("critic", "median"),
    "return (-lp * d.detach() + (normalised(G) - V)**2).mean()": ("critic", "never normalised"),
    "return (-lp * d.detach() + normalised(d)**2).mean()": ("critic", ""),
    "return (-lp * V.detach() + d**2).mean()": ("actor", "how its move turned out"),
    "return -lp.mean() * d.detach().mean() + (d**2).mean()": ("actor", "same weight"),
    "return (-lp * d.detach()**2 + d**2).mean()": ("actor", "not a sum"),
    "return (-lp * (d + torch.cos(40 * d)).detach() + d**2).mean()": ("actor", "not a sum"),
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
    "return batch.rewards": ("runs", "mine.py, line 9: write batch.reward."),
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
    assert "follows the policy gradient" in verdict.findings[1].message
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
        (methods.q_learning, "batch.target", "batch.reward - 0.9 * batch.next_value", "wrong sign"),
        (methods.q_learning, "batch.target", "batch.reward + batch.next_value", "γ is missing"),
        (methods.q_critic, "advantage.detach()", "advantage", "not detached"),
        (methods.q_critic, "batch.q - batch.value", "batch.value - batch.q", "minus sign"),
        (methods.q_critic, "+ critic_loss", "", "never learns"),
        (methods.ppo, "-objective", "objective", "minus sign"),
        (methods.a2c, "advantage.detach()", "advantage", "not detached"),
    ],
)
def test_a_spoiled_method_is_named(module, right, wrong, words):
    verdict = check(written(inspect.getsource(module).replace(right, wrong)))
    assert words in verdict.faults[0].message, verdict


def terms(actor, critic="d**2"):
    return f"a = d.detach(); return ({actor} + {critic}).mean()"


@pytest.mark.parametrize(
    ("body", "method", "fault", "words"),
    [
        (terms("-ratio * a"), None, "clipping", "should be 0.00 A, not 0.45 A"),
        (terms("-ratio.clamp(.8, 1.2) * a"), None, "clipping", "A clamp alone"),
        (terms("-torch.max(ratio * a, ratio.clamp(.8, 1.2) * a)"), None, "clipping", "the max"),
        (terms("-(lp - lp.detach()).exp() * a"), "ppo", "clipping", "old_log_prob"),
        (terms("-lp * batch.sum_ahead(a, 0.95)"), None, "actor", "γ = 0.9 that is not GAE"),
        (terms("-lp * batch.sum_ahead(a, g + 0.95)"), None, "actor", "not GAE"),
        (terms("-lp * batch.sum_ahead(a, -g * 0.95)"), None, "actor", "not GAE"),
        (terms("-lp * a") + " - 0.1 * H.sum()", None, "entropy", "swamps the rest"),
        (terms("-lp * (r + g * V2 + V.detach())"), None, "actor", "should be 0.75, not 1.25"),
        (terms("-lp * (batch.q - V).detach()"), "q-critic", "critic", "Q never learns"),
        (terms("-torch.min(ratio * a, (ratio * a).clamp(.8, 1.2))"), None, "clipping", "is wrong"),
        (
            terms("-torch.min(ratio * a, (ratio * a).clamp(.8, 1.2))"),
            None,
            None,
            "no entropy bonus",
        ),
        (terms("-lp * batch.sum_ahead(a, g * settings.lam)"), None, "", "with --lambda 0.95"),
        ("return -(lp * batch.sum_ahead(r, 1.0)).mean()", None, "", "its own γ = 1"),
        (terms("-lp / batch.old_log_prob * a"), None, "actor", "a ratio of logs"),
        ("d = r + g * V2 * done - V; " + USUAL, None, "actor", "done is the wrong way round"),
        (terms("-torch.tensor([x.item() for x in lp]) * a"), None, "actor", "cuts the graph"),
        ("return -(torch.tensor([x for x in lp]) * G).mean()", None, "runs", "cuts the graph"),
        (terms("-lp * (batch.q - V).detach()", "(G - batch.q)**2"), None, "", "--method q-critic"),
        ("return F.mse_loss(batch.q, batch.target)", "a2c", "runs", "add --method q-critic"),
    ],
)
@pytest.mark.filterwarnings("ignore:Converting a tensor")
def test_what_is_said_of_a_loss(body, method, fault, words):
    """`fault` is the check that says the words, "" if the loss is right, or None for any check."""
    verdict = check(with_body(body), method=method)
    assert verdict.ok == (fault == ""), verdict
    findings = [x for x in verdict.faults if x.check == fault] if fault else verdict.findings
    assert any(words in finding.message for finding in findings), verdict


def test_a_loss_that_reads_only_q_is_checked_as_q_learning():
    def loss(batch, settings):
        return torch.nn.functional.mse_loss(batch.q, batch.target)

    verdict = check(loss)
    assert verdict.ok, verdict
    assert "--method q-learning" in verdict.findings[-1].message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (USUAL, "This is one-step actor-critic (A2C). Not tested: the sizes"),
        (RIGHT["reinforce"], "This is REINFORCE. "),
        (RIGHT["learned baseline"], "This is REINFORCE with a baseline. "),
        (RIGHT["gae"], "GAE (λ = 0.95)"),
        (RIGHT["three steps"], "the 3-step return"),
        (RIGHT["ppo"], "This is PPO."),
        (USUAL + "\nclass Net(torch.nn.Module): pass", "class Net is not used"),
    ],
)
def test_the_algorithm_is_named_and_the_same_every_time(body, words):
    file = written(PREAMBLE + "    " + body.replace("\nreturn", "\n    return"))
    assert words in check(file).text(999)
    assert check(file) == check(file)


@pytest.mark.parametrize(
    ("body", "method", "words"),
    [
        ("return (lp * ~batch.done).mean()", None, "line 9: write 1 - batch.done"),
        ("return torch.where(done, lp, V).mean()", None, "batch.done.bool()"),
        ("return lp.mean() if batch.done else V.mean()", None, "line 9: replace the if"),
        ("return lp.mean(), V.mean()", None, "return actor_loss + critic_loss"),
        ("return batch.log_probs.mean()", None, "line 9: write batch.log_prob."),
        ("return (lp * batch.advantages).mean()", None, "batch.target - batch.value"),
        ("return F.mse_loss(batch.q, G)", "a2c", "line 9: add --method q-critic"),
        ("return (lp * settings.lam).mean()", "reinforce", "line 9: add --lambda"),
        (terms("-lp * normalised(a)"), "textbook", "one move has no std()"),
    ],
)
@pytest.mark.filterwarnings("ignore:std")
def test_the_check_and_training_give_the_same_fix(body, method, words):
    file = with_body(body)
    assert words in check(file, method=method).faults[0].message
    with pytest.raises(UserError, match=re.escape(words)):
        tttac.train(code=file, method=method, games=1)


def test_a_loss_for_one_move_at_a_time_passes_where_it_trains():
    file = with_body(f"d = (r if done else g * V2) - V; {USUAL}")
    assert check(file, method="textbook").ok
    assert tttac.train(code=file, method="textbook", games=1).updates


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
        "return logits.squeeze(), values.squeeze()",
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


def test_a_model_with_batch_norm_fails_under_textbook_in_the_check_as_in_training():
    file = written(MODEL.format("return logits, values"))
    assert "replace BatchNorm" in check(file, method="textbook").faults[0].message
    with pytest.raises(UserError, match="replace BatchNorm"):
        tttac.train(code=file, method="textbook", games=1)


def test_a_model_that_ends_in_squeeze_passes_and_trains_on_single_boards():
    file = written(
        MODEL.format("return logits, values.squeeze()").replace("BatchNorm1d", "LayerNorm")
    )
    assert check(file, method="textbook").ok
    assert tttac.train(code=file, method="textbook", games=1).updates


@pytest.mark.parametrize(
    ("code", "words"), [("absent.py", "cannot read"), (3, "a .py file"), (None, "a .py file")]
)
def test_what_is_not_code_is_refused(code, words):
    with pytest.raises(UserError, match=words):
        check(code)
