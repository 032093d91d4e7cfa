"""The checks of a loss. docs/reference/checks.md explains the method."""

from collections.abc import Iterator
from dataclasses import replace

from tttac.course.checks.loss.actor import ALGORITHMS, Actor, check_actor, read_actor
from tttac.course.checks.loss.clipping import check_clipping
from tttac.course.checks.loss.critic import check_critic, check_detach, is_detached, is_trained
from tttac.course.checks.loss.entropy import check_entropy
from tttac.course.checks.loss.gradients import Probe
from tttac.course.checks.loss.shapes import check_shapes
from tttac.course.checks.verdict import Finding
from tttac.learning.code import Code
from tttac.learning.mistakes import NeedsLambdaError, NeedsQError, names_used_by
from tttac.training.choosing import choose_settings

CHECKS_OF_EXERCISE = {
    "reinforce": ("actor",),
    "baseline": ("actor", "detach", "critic"),
    "actor_critic": ("actor", "detach", "critic"),
    "q_critic": ("actor", "detach", "critic"),
    "ppo": ("actor", "clipping", "detach", "critic"),
}
_METHOD_OF_EXERCISE = {"q_critic": "q-critic", "ppo": "ppo"}
_FIELDS_OF_POLICY = {"log_prob", "logits", "distribution"}


def check_loss(
    code: Code, exercise: str | None = None, method: str | None = None
) -> Iterator[Finding]:
    """With an exercise, there is one finding for each thing that the exercise asks for."""
    if exercise in _METHOD_OF_EXERCISE:
        method = _METHOD_OF_EXERCISE[exercise]
    probe, flags = _probe_that_runs(code, method, exercise)
    if exercise:
        yield from _check_exercise(probe, exercise, flags)
    else:
        yield from _check_any_algorithm(probe, flags)


def _probe_that_runs(
    code: Code, method: str | None, exercise: str | None
) -> tuple[Probe, list[str]]:
    """Settings that have what the loss reads, and the flags that give training those settings."""
    # A loss that mentions old_log_prob trains under PPO. Only its gradients show whether it is PPO.
    settings = choose_settings({"code": code, "method": method or "a2c"})
    try:
        probe = Probe(settings)
        probe.gradients(probe.batch)
    except NeedsQError:
        if method and not exercise:
            raise
        probe = Probe(choose_settings({"code": code, "method": "q-critic"}))
        reads_policy = names_used_by(code.definitions["loss"]) & _FIELDS_OF_POLICY
        if not reads_policy and not exercise:
            probe = Probe(choose_settings({"code": code, "method": "q-learning"}))
        return probe, [f"--method {probe.settings.method}"]
    except NeedsLambdaError:
        if "lam" not in settings.declared.takes:
            raise
        # This λ is larger than γ, so a discount of λ alone cannot pass for γλ.
        lam = round((1 + settings.gamma) / 2, 4)
        return Probe(settings.changed({"lam": lam})), [f"--lambda {lam:g}"]
    return probe, []


def _notes(probe: Probe, flags: list[str]) -> str:
    notes = f" Train it with {' '.join(flags)}." if flags else ""
    for name in probe.code.unused_networks[:1]:
        notes += f" The class {name} is not used: rename it to Model to train it."
    return notes


def _check_exercise(probe: Probe, exercise: str, flags: list[str]) -> Iterator[Finding]:
    checks = CHECKS_OF_EXERCISE[exercise]
    shapes = check_shapes(probe)
    if not shapes.ok:
        yield Finding("actor", False, shapes.message)
        for check in checks[1:]:
            yield Finding(check, False, "Correct the shapes first. This could not be tested.")
        return

    actor = read_actor(probe)
    detached = is_detached(probe)
    # A term that was not asked for earns nothing, but a wrong one makes the actor's loss wrong.
    parts = [check_actor(probe, actor, exercise), check_entropy(probe)]
    if "critic" not in checks and is_trained(probe):
        parts += [check_detach(probe, actor, detached, None), check_critic(probe, detached)]
    faults = [part.message for part in parts if not part.ok]
    if faults:
        yield Finding("actor", False, faults[0])
    else:
        yield replace(parts[0], message=parts[0].message + _notes(probe, flags))

    if "clipping" in checks:
        yield check_clipping(probe, actor.has_ratio)
    if "critic" in checks:
        yield check_detach(probe, actor, detached, exercise)
        yield check_critic(probe, detached)


def _check_any_algorithm(probe: Probe, flags: list[str]) -> Iterator[Finding]:
    shapes = check_shapes(probe)
    yield shapes
    if not shapes.ok:
        return
    if not probe.settings.heads.actor:
        critic = check_critic(probe, detached=True)
        yield critic
        yield _summary(probe, "It has no actor, so it was checked as Q-learning.", flags)
        return

    actor = read_actor(probe)
    findings = list(_check_terms(probe, actor))
    yield from findings
    if actor.has_ratio and probe.settings.epochs == 1 and not probe.code.mentions("old_log_prob"):
        flags = ["--method ppo", *flags]
    if actor.algorithm is None:
        found = "The actor's weight is that of no known algorithm."
    elif all(finding.ok for finding in findings):
        found = f"This is {ALGORITHMS[actor.algorithm]}."
    else:
        found = f"Once it is corrected, this is {ALGORITHMS[actor.algorithm]}."
    yield _summary(probe, found, flags)


def _check_terms(probe: Probe, actor: Actor) -> Iterator[Finding]:
    yield check_actor(probe, actor, None)
    if actor.has_ratio or probe.settings.method == "ppo":
        yield check_clipping(probe, actor.has_ratio)
    detached = is_detached(probe)
    yield check_detach(probe, actor, detached, None)
    if is_trained(probe) or (actor.formula and actor.formula.reads_critic):
        yield check_critic(probe, detached)
    else:
        yield Finding("critic", True, "No critic is trained, and REINFORCE needs none.")
    yield check_entropy(probe)


def _summary(probe: Probe, found: str, flags: list[str]) -> Finding:
    not_tested = (
        " Not tested: the sizes of its coefficients, how well it learns, and whether it is the "
        "algorithm that you were asked for (name that with --exercise)."
    )
    return Finding("algorithm", True, found + _notes(probe, flags) + not_tested)
