import pytest

from tttac.agent.search.player import Budget


@pytest.fixture(autouse=True)
def quick_review(monkeypatch):
    """These tests check what is proved or on the screen, and not how well a review searches."""
    monkeypatch.setattr("tttac.evaluation.review.judging._DEFAULT_BUDGET", Budget(2))
