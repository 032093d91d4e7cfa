"""Does the loss move the policy up the true gradient, and its entropy the right way?"""

from dataclasses import replace

import numpy as np
import torch

from tttac.course.checks.reading import (
    SMALL_STAKES,
    Slopes,
    discount_note,
    discount_that_fits,
    fault_in_target,
)
from tttac.course.checks.trial import TREE, UNIFORM, ExactBatch, cosine, noise
from tttac.course.checks.verdict import Finding
from tttac.game.arrays import NDArray
from tttac.learning.settings import Settings

_NEARLY = 0.99


def _true_gradient(trial: ExactBatch) -> NDArray:
    """Σ d(s) π(a|s) A(s,a) ∇log π(a|s), with respect to the logits."""
    return np.asarray(trial.visits * UNIFORM * trial.true_advantage)


def _gradient(trial: ExactBatch, stakes: float = 1.0) -> NDArray:
    pull = trial.pulls(trial.scaled(stakes)).log_prob.numpy()
    gradient = trial.on_logits(pull)
    return gradient if np.abs(gradient).sum() > 1e-5 * np.abs(pull).sum() else 0 * gradient


def _error(settings: Settings) -> float:
    """The angle from the truth. Each ply may have its own scale, as with the book's I = γᵗ."""
    trial = ExactBatch(settings)
    truth = _true_gradient(trial)
    plies = [layer for layer in TREE.layers if np.abs(truth[:, layer]).max() > 1e-9]
    gradients = [_gradient(trial)]
    if cosine(gradients[0], truth) > 0.9:  # large advantages may be clipped
        gradients.append(_gradient(trial, SMALL_STAKES))
    agreement = max(min(cosine(x[:, ply], truth[:, ply]) for ply in plies) for x in gradients)
    return float(np.arccos(np.clip(agreement, -1, 1)))


def _weighs_by_probability(trial: ExactBatch) -> bool:
    """The uniform policy hides this: there, π(a|s) is only a scale."""
    shift = torch.tensor(noise(len(trial.position))).float()
    weights = []
    for log_prob in (trial.batch.log_prob, trial.batch.log_prob + shift):
        batches = (
            replace(trial.scaled(stakes), log_prob=log_prob, old_log_prob=log_prob.detach())
            for stakes in (1, -1)
        )
        won, lost = (trial.pulls(batch).log_prob.numpy() for batch in batches)
        weights.append(won - lost)  # any bonus cancels
    return cosine(*weights) < 0.95


def check_actor(settings: Settings, slopes: Slopes, linear: bool) -> Finding:
    trial = ExactBatch(settings)
    if not trial.pulls().log_prob.any() and not any(slopes):
        return Finding(
            "actor",
            False,
            "The actor never learns: no gradient reaches log_prob. Its term is -log_prob times the "
            "advantage; detach the advantage, and never log_prob.",
        )
    fits = discount_that_fits(_error, settings, slopes)
    if fits is not None and (fits < 1 or settings.gamma == 1):
        if _weighs_by_probability(trial):
            return Finding(
                "actor",
                False,
                "A move's weight depends on its probability. Likely moves are already sampled more "
                "often, so that counts them twice: use log_prob itself, and not its exp().",
            )
        said = "The actor follows the true policy gradient." + discount_note(fits, settings)
        if slopes.value > 0 and not settings.heads.q:
            said += " But V(s) is added to its weight: subtracting it would cut the noise."
        return Finding("actor", True, said)
    agreement = cosine(_gradient(trial), _true_gradient(trial))
    evidence = f"The actor's gradient has a cosine of {agreement:.3f} with the true one."
    if cause := _cause(slopes, linear, agreement, settings, fits):
        return Finding("actor", False, f"{cause} {evidence}")
    if agreement > _NEARLY:
        return Finding(
            "actor", True, f"{evidence} That is a slight bias, and it should still learn."
        )
    return Finding(
        "actor",
        False,
        f"{evidence} The evidence does not tell why. Each log_prob should be weighted by its own "
        "move's return or advantage, as it is.",
    )


def _cause(
    slopes: Slopes, linear: bool, agreement: float, settings: Settings, fits: float | None
) -> str | None:
    if agreement < -0.9 or (linear and slopes.outcome < 0 and slopes.next_value <= 0):
        return (
            "The minus sign is lost, so good moves become less likely. An optimiser goes down the "
            "loss: write -log_prob * advantage, with the advantage as outcome minus value."
        )
    if not agreement:
        return (
            "The weight on log_prob does not depend on how the move turned out, so all moves are "
            "pushed alike. Weight each by its own return or advantage."
        )
    return fault_in_target(slopes, settings.gamma, fits) if linear or fits else None


def check_entropy(settings: Settings) -> Finding:
    """With uneven logits and no advantage anywhere, only the bonus moves the policy."""
    logits = noise(*TREE.played.shape)
    policy = np.exp(logits) * TREE.played
    policy /= policy.sum(0)
    surprise = -np.log(policy, where=TREE.played, out=np.zeros_like(policy))
    uphill = policy * (surprise - (policy * surprise).sum(0))  # ∇H, for each position's logits

    # The advantages of the same games with wins and losses exchanged cancel these exactly.
    trial = ExactBatch(settings, logits=logits)
    won, lost = trial.pulls(), trial.pulls(trial.scaled(-1))
    moves = trial.action, trial.position
    # A bonus may also be written with log_prob. Each move then counts as often as π plays it.
    by_log_prob = (won.log_prob + lost.log_prob).numpy() * (policy / np.maximum(UNIFORM, 1e-9))[
        moves
    ]
    gains = by_log_prob * (uphill - (policy * uphill).sum(0))[moves]
    rise = gains.sum() if abs(gains.sum()) > 1e-4 * np.abs(gains).sum() else 0.0
    rise += (won.entropy + lost.entropy).numpy() @ np.square(uphill).sum(0)[trial.position]
    if rise < 0:
        return Finding(
            "entropy",
            False,
            "The entropy bonus has the wrong sign: with nothing to gain, the policy grows more "
            "certain, and so stops exploring. Subtract the entropy from the loss.",
        )
    if rise > 0:
        return Finding("entropy", True, "The entropy bonus keeps the policy exploring.")
    return Finding(
        "entropy",
        True,
        "There is no entropy bonus. That is allowed, but the policy may settle before it has "
        "tried the best moves.",
    )
