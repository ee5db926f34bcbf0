import pytest

from paleogym.training import learner, run
from paleogym.training.networks.export import OnnxExport
from paleogym.training.run import seeded


@pytest.fixture(autouse=True)
def short_ratings(monkeypatch):
    monkeypatch.setattr(run, "RATING_GAMES", 12)


@pytest.fixture(autouse=True)
def one_thread_by_default(monkeypatch):
    """Beside other tests, torch's threads would wait for each other."""
    monkeypatch.setattr(learner, "USUAL_THREADS", 1)


@pytest.fixture(autouse=True)
def seeded_generators():
    with seeded(0):
        yield


@pytest.fixture
def without_export(monkeypatch):
    """An export takes seconds."""
    monkeypatch.setattr(OnnxExport, "_export", lambda self: None)
