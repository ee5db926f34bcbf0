"""The manual's examples run as they are printed, its links lead somewhere, and all that is public is described."""

import inspect
import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
import typer
from released.write import MODULES

import paleogym
from paleogym.app.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for example in examples(page):
        exec(example, names)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES[:2], ids=lambda page: page.name)
def test_links_from_outside_the_site_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_is_in_the_site_and_in_the_readme():
    listings = [(ROOT / file).read_text("utf-8") for file in ("mkdocs.yml", "README.md")]
    assert [page.name for page in PAGES[2:] if not all(page.name in listing for listing in listings)] == []


@pytest.mark.parametrize("name", MODULES)
def test_every_public_class_function_and_method_has_a_docstring(name):
    module = import_module(name)
    public = {each: getattr(module, each) for each in module.__all__}
    public = {each: member for each, member in public.items() if getattr(member, "__module__", "")[:8] == "paleogym"}
    for each, kind in list(public.items()):
        if inspect.isclass(kind):
            own = {f"{each}.{key}": member for key, member in vars(kind).items() if key[0] != "_"}
            public |= {key: member for key, member in own.items() if isinstance(member, type(examples) | property)}
    assert [each for each, member in public.items() if not inspect.getdoc(member)] == []


def test_every_command_and_flag_has_help():
    commands = typer.main.get_command(app).commands
    described = {name: command.help for name, command in commands.items()}
    described |= {f"{name} {each.name}": each.help for name, command in commands.items() for each in command.params}
    assert [name for name, text in described.items() if not text] == []


def test_the_command_and_the_citation_give_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        app(["--version"])
    assert capsys.readouterr().out == f"paleogym {paleogym.__version__}\n"
    assert f"\nversion: {paleogym.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_tests_run_at_the_lower_bounds_of_numba_and_torch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = " ".join(project["dependencies"] + project["optional-dependencies"]["train"])
    for name in ("numba", "llvmlite", "torch"):
        assert import_module(name).__version__.partition("+")[0] == re.search(rf"\b{name}>=([\d.]+)", declared)[1]
