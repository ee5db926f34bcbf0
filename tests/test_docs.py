"""The manual's examples run as they are printed, and its reference leaves out nothing that is public."""

import ast
import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest
import typer

import paleogym
from paleogym.app.cli import app

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs" / "interface.md").read_text("utf-8")
PACKAGES = ["paleogym", *(f"paleogym.{name}" for name in ("agents", "benchmarks", "pictures", "testing", "training"))]
COMMANDS = typer.main.get_command(app).commands


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run(page):
    names = {}
    for example in examples(page):
        exec(example, names)
    return names


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_trains_maskable_ppo_in_ten_lines():
    (training,) = [example for example in examples("README.md") if "MaskablePPO" in example]
    assert len(training.splitlines()) <= 10
    assert run("README.md")["model"].num_timesteps >= 20_000


def test_interface():
    assert run("docs/interface.md")["state"].terminated


def test_environments():
    assert run("docs/environments.md")["observations"].shape[0] == 256


def test_pictures_and_text_play():
    names = run("docs/play.md")
    assert (names["pixels"].shape, names["first_move"]) == ((360, 480, 3), "place field")
    assert names["result"].agents[0].win_rate == 1


@pytest.mark.xdist_group("talk")
def test_cro_magnon():
    assert run("docs/cro_magnon.md")["observation"].shape == (paleogym.load("cro_magnon", lineup=8).encoded_size,)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def passage(start, end):
    """The reference from one text up to the next."""
    return REFERENCE[REFERENCE.index(start) :].removeprefix(start).partition(end)[0]


def as_printed(name, member):
    """A name as the reference has it: a function with its parameters and their defaults."""
    if not inspect.isfunction(member):
        return f"`{name}`"
    listed = inspect.signature(member).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in listed if each.name != "self"])
    return f"`{name}{bare}`".replace("'", '"')


@pytest.mark.parametrize("name", PACKAGES)
def test_the_reference_has_every_name_of_a_package(name):
    package = import_module(name)
    assert [each for each in dir(package) if f"{name}.{each}" not in [*PACKAGES, "paleogym.authoring"]] == sorted(
        package.__all__
    )
    members = {each: getattr(package, each) for each in package.__all__}
    members |= {"kernel": None} if package is paleogym else {}  # new_game.md has its parameters
    members |= {"PromptedAgent": package.PromptedAgent.__init__} if "PromptedAgent" in members else {}
    printed = [as_printed(f"{name}.{each}", member) for each, member in members.items()]
    assert [each for each in printed if each not in REFERENCE] == []


def test_the_reference_has_every_member_of_a_public_object():
    game = paleogym.load("stone_age", players=2)
    state, batch = game.new(0, record=True), game.batch(1, 0)
    result = paleogym.benchmarks.arena(game, ["random", "random"], games=2, workers=1)
    objects = {
        "| `Game` |": game,
        "| `State` |": state,
        "| `Batch` |": batch,
        "| `Step` |": batch.latest,
        "| `Record` |": state.record(),
        "| Loaded agent |": paleogym.agents.load("random", game),
        "`paleogym.benchmarks.ArenaResult`": result,
        "| `AgentResult` |": result.agents[0],
    }
    for start, public in objects.items():
        names = [name for name in dir(public) if name[0] != "_" and name not in dir(tuple)]
        printed = [as_printed(name, getattr(type(public), name, None)) for name in names]
        assert [each for each in printed if each not in passage(start, "\n\n")] == [], start


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_every_flag_of_a_command(name):
    text = passage("## Commands\n", "\n#") + passage(f"### paleogym {name}\n", "\n#")
    flags = {flag for each in COMMANDS[name].params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-"}
    assert flags - set(re.findall(r"--[a-z-]+", text)) == set()


def test_the_reference_has_every_setting_with_its_default():
    from paleogym.training.methods import METHODS

    for name, method in METHODS.items():
        printed = re.findall(r"`(\w+)=(.*?)`", passage(f"| `{name}` setting |", "\n\n"))
        assert {key: ast.literal_eval(value) for key, value in printed} == dataclasses.asdict(method.settings())
