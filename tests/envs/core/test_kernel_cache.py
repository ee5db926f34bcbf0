"""Each case runs real processes on a cache of its own."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

TOY = Path(__file__).parents[2] / "sealed_bids.py"


@pytest.fixture
def run(tmp_path):
    def run(script, cache=tmp_path / "cache"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "compiling kernels" in done.stderr

    return run


def test_edits_in_other_files_take_effect_and_a_second_process_compiles_nothing(tmp_path, run):
    (tmp_path / "sizes.py").write_text("BONUS = 1")
    helper = "import paleogym, sizes\n@paleogym.kernel\ndef helper(x): return x + sizes.BONUS"
    (tmp_path / "helper.py").write_text(helper)
    (tmp_path / "top.py").write_text(
        "import paleogym\nfrom helper import helper\n@paleogym.kernel\ndef top(x): return helper(x)"
    )
    script = "from top import top; print(top(10))"
    assert run(script) == ("11", True)
    assert run(script) == ("11", False)
    (tmp_path / "sizes.py").write_text("BONUS = 2")
    assert run(script) == ("12", True)
    (tmp_path / "helper.py").write_text(helper.replace("+", "*"))
    assert run(script) == ("20", True)
    assert run(script, cache=tmp_path / "sizes.py" / "not a folder") == ("20", True)


def test_processes_and_copies_of_a_file_share_one_compilation(tmp_path, run):
    script = """
import sys, time, numba.core.event as event
sys.path.append("{}")
from top import top
class Slow(event.Listener):
    def on_start(self, event): print("compiled"); time.sleep(1)
    def on_end(self, event): pass
event.register("numba:compile", Slow())
top(1)
"""
    for copy in "ab":
        (tmp_path / copy).mkdir()
        (tmp_path / copy / "top.py").write_text("import paleogym\n@paleogym.kernel\ndef top(x): return x")
    with ThreadPoolExecutor() as threads:
        assert sorted(printed for printed, _ in threads.map(run, map(script.format, "ab"))) == ["", "compiled"]


def test_enumerations_and_named_tuples_count_as_constants(tmp_path, run):
    constants = (
        "import enum, collections\nclass Points(enum.IntEnum): WIN = 1\nP = collections.namedtuple('P', 'a b')(10, 20)"
    )
    (tmp_path / "top.py").write_text(
        "import paleogym\nfrom constants import *\n@paleogym.kernel\ndef top(): return Points.WIN.value + P.a"
    )
    for old, new, result in [("", "", "11"), ("WIN = 1", "WIN = 2", "12"), ("a b", "b a", "21")]:
        (tmp_path / "constants.py").write_text(constants.replace(old, new))
        assert run("from top import top; print(top())") == (result, True)


def test_the_class_of_an_argument_may_move_to_another_module(tmp_path, run):
    (tmp_path / "top.py").write_text("import paleogym\n@paleogym.kernel\ndef top(pairs): return pairs[0].b")
    for module in ("old", "new"):
        (tmp_path / f"{module}.py").write_text("import collections\nPair = collections.namedtuple('Pair', 'a b')")
        assert run(f"from top import top; from {module} import Pair; print(top((Pair(1, 2),)))") == ("2", True)
        (tmp_path / f"{module}.py").unlink()


def test_an_edit_to_an_outside_game_reaches_the_generic_kernels(tmp_path, run):
    script = (
        "import paleogym, toy; paleogym.register(toy.SealedBids)\n"
        "print(paleogym.load('sealed_bids').new(0, manual_chance=True).chance_outcomes()[0][1])"
    )
    (tmp_path / "toy.py").write_text(TOY.read_text())
    assert run(script) == (str(1 / 6), True)
    (tmp_path / "toy.py").write_text(TOY.read_text().replace("return 6 if", "return 4 if"))
    assert run(script) == ("0.25", True)


def test_importing_loads_nothing_heavy(run):
    script = (
        "import paleogym, sys; paleogym.games(); print({'numba', 'torch', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert run(script) == ("set()", False)


def test_an_empty_cut_off_or_damaged_file_is_compiled_again(tmp_path, run):
    (tmp_path / "top.py").write_text("import paleogym\n@paleogym.kernel\ndef top(x): print(x + 1)")
    assert run("from top import top; top(1)") == ("2", True)
    (file,) = (tmp_path / "cache").rglob("*.kernel")
    whole = file.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:500] + bytes(50) + whole[550:]):
        file.write_bytes(damaged)
        assert run("from top import top; top(1)") == ("2", True)
    assert run("from top import top; top(1)") == ("2", False)


def test_disabling_the_compiler_is_refused_with_the_reason(run):
    script = """
import os; os.environ["NUMBA_DISABLE_JIT"] = "1"
import paleogym
try: paleogym.load("stone_age").new(0)
except ValueError as error: print(error)
"""
    assert run(script)[0].startswith("NUMBA_DISABLE_JIT is set, but paleogym's kernels cannot run as plain Python")


def test_helpers_that_print_or_call_each_other_work_from_the_cache_and_under_a_new_kernel(tmp_path, run):
    (tmp_path / "top.py").write_text("""
from paleogym import kernel
@kernel
def say(n): print(n)
@kernel
def relay(n): say(n)
@kernel
def first(n): relay(n)
@kernel
def second(n): relay(n + 1)
@kernel
def even(n): return True if n == 0 else odd(n - 1)
@kernel
def odd(n): return False if n == 0 else even(n - 1)
@kernel
def parity(n): return even(n)
""")
    assert run("from top import *; first(1); print(parity(4))")[0].split() == ["1", "True"]
    assert run("from top import *; second(1); first(1); print(parity(5))")[0].split() == ["2", "1", "False"]


def test_a_terminal_sees_kernels_counted_and_the_line_erased(tmp_path):
    (tmp_path / "two.py").write_text(
        "import paleogym\n@paleogym.kernel\ndef one(): return 1\n@paleogym.kernel\ndef two(): return one()\ntwo()"
    )
    screen, terminal = os.openpty()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, tmp_path / "two.py"], env=environment, stderr=terminal, check=True)
    lines = os.read(screen, 10_000).decode().split("\n")[-1].strip("\r").split("\r\r")
    os.close(screen)
    os.close(terminal)
    assert [line.strip() for line in lines] == ["paleogym: compiling kernel 1", "paleogym: compiling kernel 2", ""]
