import numpy as np

from paleogym.cro_magnon.rules.deck import CLAY, CLAY_VOLUME, DATA, LANGUAGE, MIME, SAUSAGE_VOLUMES, load_deck


def test_512_words_and_no_two_views_alike():
    assert len({word for words in load_deck() for word in words.words}) == 512
    for words in load_deck():
        assert len(np.unique(words.marks[:, :2].reshape(256, -1), axis=0)) == 256


def test_clues_have_3_to_6_tokens_and_no_two_words_share_one():
    for age in (MIME, LANGUAGE):
        words = load_deck()[age]
        assert 3 <= words.lengths.min() <= words.lengths.max() <= 6
        for view in (0, 1):
            clues = {
                frozenset(marks[:length, 0])
                for marks, length in zip(words.marks[:, view], words.lengths[:, view], strict=True)
            }
            assert len(clues) == 128


def test_every_model_can_be_made_from_the_clay():
    words = load_deck()[CLAY]
    x0, y0, x1, y1, radius = np.moveaxis(words.marks.astype(int), -1, 0)
    volumes = SAUSAGE_VOLUMES[radius, abs(x1 - x0), abs(y1 - y0)] * (np.arange(16) < words.lengths[..., None])
    assert volumes.sum(axis=-1).max() <= CLAY_VOLUME


def test_the_data_is_small_and_carries_its_licences():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 3 << 20
    assert all(licence in (DATA / "CREDIT.md").read_text() for licence in ("CC BY-SA 4.0", "Apache-2.0", "MIT"))
