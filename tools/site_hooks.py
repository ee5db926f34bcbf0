"""MkDocs hooks: the commands' own help, and the repository's files that pages link to."""

import re
from pathlib import Path
from typing import Any

import typer
from mkdocs.structure.files import File

from paleogym.app.cli import app

ROOT = Path(__file__).parents[1]
LINK_OUT = re.compile(r"\]\(\.\./([^)#]+)")


def on_files(files: Any, config: Any) -> None:
    linked = {path for page in files.documentation_pages() for path in LINK_OUT.findall(page.content_string)}
    for path in sorted(linked):
        files.append(File.generated(config, f"source/{path}.txt", abs_src_path=str(ROOT / path)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return LINK_OUT.sub(r"](source/\1.txt", markdown).replace("<!-- each command's help -->", _commands())


def _commands() -> str:
    lines = []
    for name, command in typer.main.get_command(app).commands.items():  # type: ignore[attr-defined]
        lines += [
            f"## paleogym {name}",
            "",
            command.help,
            "",
            "| Argument or flag | Default | Meaning |",
            "|---|---|---|",
        ]
        for each in command.params:
            flags = [flag for flag in (*each.opts, *each.secondary_opts) if flag.startswith("-")]
            names = ", ".join(f"`{flag}`" for flag in flags or [each.metavar or each.name.upper()])
            default = "" if each.default is None or each.default is False else f"`{each.default}`"
            lines.append(f"| {names} | {default} | {each.help or ''} |")
        lines.append("")
    return "\n".join(lines)
