import threading

import pytest

import paleogym

GAME = paleogym.load("stone_age", 2)


def test_a_bot_cannot_change_or_foresee_the_game():
    class Meddler:
        def act(self, state):
            action = state.legal_actions()[0]
            assert state.to_dict()["dice"] != before["dice"]
            state.step(action)
            return action

    state = GAME.new(0)
    before = state.to_dict()
    assert paleogym.agents.load(Meddler, GAME, 0).act(state) == state.legal_actions()[0]
    assert state.to_dict() == before


def test_an_edited_file_is_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    state, path = GAME.new(0), tmp_path / "bot.py"
    for index in (0, 1):
        path.write_text(f"class Bot:\n    def act(self, state):\n        return state.legal_actions()[{index}]\n")
        assert paleogym.agents.load(f"{path}:Bot", GAME).act(state) == state.legal_actions()[index]


def test_what_cannot_be_loaded_is_named(tmp_path):
    class Locked:
        def __init__(self):
            self.lock = threading.Lock()

    (tmp_path / "bot.py").write_text("class Bot: ...\n")
    for agent, message in [
        (f"{tmp_path}/none.py:Bot", "no agent file"),
        (f"{tmp_path}/bot.py:Bott", "did you mean 'Bot'"),
        (f"{tmp_path}/bot.py", "name the class"),
        (Locked(), "Locked, but this one cannot be copied"),
    ]:
        with pytest.raises(ValueError, match=message):
            paleogym.agents.load(agent, GAME)
