import numpy as np
import pytest
from PIL import Image, ImageSequence

from paleogym.pictures import rgb_array, write_gif
from paleogym.util.svg import page, text_page


def square(x, colour):
    return page(f'<rect x="{x}" y="100" width="200" height="200" fill="{colour}"/>', "a square", "white")


@pytest.mark.parametrize("drawing", [text_page("Hunt", ""), page('<text y="50" font-weight="bold">Hunt</text>', "")])
def test_text_shows_without_the_machines_fonts(drawing):
    assert (rgb_array(drawing).max(axis=-1) < 100).sum() > 30


def test_a_gif_shows_each_frame(tmp_path):
    frames = [square(0, "red"), square(400, "blue"), square(400, "blue"), square(400, "lime")]
    assert write_gif(tmp_path / "game.gif", iter(frames), seconds=0.25, width=96) == 4
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.n_frames, gif.info["loop"]) == (4, 0)
        for shown, frame in zip(ImageSequence.Iterator(gif), frames, strict=True):
            assert shown.info["duration"] == 250
            assert np.array_equal(shown.convert("RGB"), rgb_array(frame, 96))


@pytest.mark.parametrize(
    ("frames", "keywords", "cause"),
    [
        ([], {}, "at least one frame"),
        (square(0, "red"), {}, "frames must be a list"),
        ([square(0, "red"), None], {}, "a drawing is the SVG text"),
        ([square(0, "red"), '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 5 5"/>'], {}, "frame 2"),
        ([square(0, "red")], {"seconds": float("nan")}, "seconds must be"),
        ([square(0, "red")], {"width": 10**6}, "width must be"),
    ],
    ids=range(6),
)
def test_a_refused_gif_leaves_the_old_file(tmp_path, frames, keywords, cause):
    (path := tmp_path / "game.gif").write_text("old")
    with pytest.raises(ValueError, match=cause):
        write_gif(path, frames, **{"width": 32} | keywords)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
