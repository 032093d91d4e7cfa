"""The learning rate and the entropy bonus decay during a run. Only the update count decides how."""

from tttac.learning.settings import Settings

CONSTANT_SHARE = 0.15  # Nothing decays during this first share of the schedule.


def settings_at(settings: Settings, updates: int) -> Settings:
    """The values are constant at first, then decay exponentially, and then are constant again."""
    progress = (updates / settings.schedule - CONSTANT_SHARE) / (1 - CONSTANT_SHARE)
    if progress <= 0:
        return settings
    progress = min(progress, 1.0)
    rate_factor = settings.rate_decay**progress
    exploration_factor = settings.cooling**progress
    decayed = {
        "rate": settings.rate * rate_factor,
        "entropy": settings.entropy * exploration_factor,
        "epsilon": settings.epsilon * exploration_factor,
    }
    if settings.critic_rate is not None:
        decayed["critic_rate"] = settings.critic_rate * rate_factor
    return settings.changed(decayed)
