import pytest

from paleogym.training.runs import run
from paleogym.training.seeding import seeded


@pytest.fixture(autouse=True)
def short_ratings(monkeypatch):
    monkeypatch.setattr(run, "RATING_GAMES", 12)


@pytest.fixture(autouse=True)
def seeded_generators():
    with seeded(0):
        yield
