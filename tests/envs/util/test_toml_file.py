import contextlib
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paleogym.util.toml_file import MAX_BYTES, MAX_NESTING, read_toml

AWKWARD = "\u2018\u2019\u201c\u201d\u00a0\u200b\ufeff\"'\\#[]{}=,.`\n \u00e9a"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("toml") / "file.toml"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_toml(path)

    return read


@given(st.lists(st.text(AWKWARD), max_size=3), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]))
def test_the_text_of_a_value_never_changes(read, values, encoding):
    assert read(f"a = {json.dumps(values, ensure_ascii=False)} # it\u2019s\r\n", encoding) == {"a": values}


@given(st.text(AWKWARD), st.sampled_from(["'", "'''", '"', '"""']))
def test_any_text_reads_as_toml_reads_it_or_raises_a_value_error(read, text, quote):
    document = f"a = {quote}{text}{quote}\n"
    try:
        expected = tomllib.loads(document)
    except tomllib.TOMLDecodeError:
        with contextlib.suppress(ValueError):
            read(document)
    else:
        assert read(document) == expected


@pytest.mark.parametrize("line", ["a = \u201cb\u201d", "a = \u2018b\u2019", 'a = "b\u201d', "a\u00a0= 1"])
def test_a_word_processors_quotes_and_spaces_are_named_with_their_line(read, line):
    with pytest.raises(ValueError, match=r"not valid TOML.*line 2.*Use straight quotes and plain spaces"):
        read(f"b = 1\n{line}\n")


@pytest.mark.parametrize(
    "nested", [lambda depth: "a." * depth + "a = 1", lambda depth: f"a = {'[' * depth}{']' * depth}"]
)
def test_the_limit_of_nesting_is_exact(read, nested):
    assert read(nested(MAX_NESTING))
    with pytest.raises(ValueError, match="nested at most 8 deep"):
        read(nested(MAX_NESTING + 1))


def test_an_older_code_page_is_refused_in_a_value_and_harmless_in_a_comment(read):
    assert read("# caf\u00e9\na = 1\n", "cp1252") == {"a": 1}
    with pytest.raises(ValueError, match=r"caf.* is not valid UTF-8"):
        read('# caf\u00e9\na = "caf\u00e9"\n', "cp1252")


@pytest.mark.parametrize("unit", ["\u201c", '"""\\', "' ", "[", "a."])
def test_the_largest_hostile_file_is_refused(read, unit):
    with pytest.raises(ValueError, match=r"not valid TOML|nested at most"):
        read(unit * (MAX_BYTES // len(unit.encode())))
