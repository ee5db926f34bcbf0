"""A start that is a settings file. It is trained first, in a folder inside the run's, and may have such a start too."""

from pathlib import Path
from typing import NamedTuple

from paleogym.agents.networks.checkpoints import FILE_NAME
from paleogym.training.distributed import world_size
from paleogym.training.request import Request, check_unused
from paleogym.training.request_files import overridden, read_request

START_FOLDER = "start"
MOST_STARTS = 8
_HARDWARE = "threads", "device", "ray"  # the flags that reach every stage


class Stage(NamedTuple):
    """One run of a command."""

    written: Request  # by a settings file, which may be of an earlier release
    flags: Request
    folder: Path


def stages_of(stage: Stage, resume: bool) -> list[Stage]:
    """In the order of training, and ending with this one. To resume, they begin with the latest that has begun."""
    hardware = {key: stage.flags[key] for key in _HARDWARE if key in stage.flags}
    later: list[Stage] = []
    while True:
        request = overridden(stage.written, stage.flags)
        start = Path(request.get("start", "")).expanduser()
        if start.suffix.lower() != ".toml" or (resume and (stage.folder / FILE_NAME).exists()):
            return [stage, *later]
        if len(later) == MOST_STARTS:
            raise ValueError(f"the settings files start from each other more than {MOST_STARTS} times, as at {start}")
        if world_size() > 1:
            raise ValueError(f"torchrun's workers share only one run: train {start} first, and start from that run")
        check_unused(stage.folder)
        inner = stage.folder / START_FOLDER
        later.insert(0, Stage({}, {**request, "start": str(inner)}, stage.folder))
        stage = Stage(read_request(start), hardware, inner)
