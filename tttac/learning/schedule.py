"""The step size and the entropy bonus fall as a run goes on, by the update count alone."""

from copy import copy

from tttac.learning.settings import Settings

STEADY_SHARE = 0.15  # of the schedule, before anything decays


def settings_at(settings: Settings, updates: int) -> Settings:
    """Steady, then a geometric decay, then steady again."""
    progress = (updates / settings.schedule - STEADY_SHARE) / (1 - STEADY_SHARE)
    progress = min(max(progress, 0.0), 1.0)
    slowed, cooled = settings.rate_decay**progress, settings.cooling**progress
    scheduled = copy(settings)
    vars(scheduled).update(
        rate=settings.rate * slowed,
        critic_rate=settings.critic_rate and settings.critic_rate * slowed,
        entropy=settings.entropy * cooled,
        epsilon=settings.epsilon * cooled,
    )
    return scheduled
