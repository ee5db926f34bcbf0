"""An ONNX model reads only its own files, and its runtime reports to nobody."""

import os
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

import paleogym

GAME = paleogym.load("stone_age", 3, max_rounds=2, open_cards=False)
WEIGHTS = np.random.default_rng(0).normal(size=(GAME.encoded_size, GAME.num_actions)).astype(np.float32)


def write_model(path, location, holder="initializer"):
    weights = numpy_helper.from_array(WEIGHTS, "weights")
    set_external_data(weights, location, offset=0, length=WEIGHTS.nbytes)
    weights.ClearField("raw_data")
    nodes, held = [helper.make_node("MatMul", ["observations", "weights"], ["logits"])], {}
    if holder == "initializer":
        held["initializer"] = [weights]
    elif holder == "constant":
        nodes.insert(0, helper.make_node("Constant", [], ["weights"], value=weights))
    else:
        weights.dims[:] = [WEIGHTS.size]
        indices = numpy_helper.from_array(np.arange(WEIGHTS.size))
        held["sparse_initializer"] = [helper.make_sparse_tensor(weights, indices, WEIGHTS.shape)]
    inputs = [helper.make_tensor_value_info("observations", TensorProto.FLOAT, ["N", GAME.encoded_size])]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["N", GAME.num_actions])]
    graph = helper.make_graph(nodes, "linear", inputs, outputs, **held)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(model.SerializeToString())


def test_weights_come_from_the_file_beside_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "dl" / "m.onnx", "m.onnx.data")
    WEIGHTS.tofile("dl/m.onnx.data")
    (-WEIGHTS).tofile("m.onnx.data")
    state = GAME.new(0)
    logits = GAME.encode(state.observation(state.player)) @ WEIGHTS
    assert paleogym.agents.load("dl/m.onnx", GAME).act(state) == max(state.legal_actions(), key=logits.__getitem__)


@pytest.mark.parametrize("holder", ["initializer", "constant", "sparse"])
@pytest.mark.parametrize("location", ["m.onnx.data", "notes.txt", "../notes.txt", "dl/notes.txt", "{}/notes.txt"])
def test_weights_come_from_no_other_file(location, holder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "dl" / "m.onnx", location.format(tmp_path), holder)
    for name in ("m.onnx.data", "notes.txt", "dl/notes.txt"):
        WEIGHTS.tofile(name)
    with pytest.raises(ValueError, match=r"must keep its weights inside or in m\.onnx\.data"):
        paleogym.agents.load("dl/m.onnx", GAME)
    if location != "m.onnx.data":
        WEIGHTS.tofile("dl/m.onnx.data")
        with pytest.raises(ValueError, match=r"must keep its weights inside or in m\.onnx\.data"):
            paleogym.agents.load("dl/m.onnx", GAME)


@pytest.mark.parametrize(("given", "seen"), [({}, "1 off"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_telemetry_is_off_before_the_runtime_is_imported_unless_the_user_chose(given, seen, tmp_path):
    # A stand-in, so that the real one is never started with its telemetry on.
    (tmp_path / "onnxruntime.py").write_text(
        "import os\nprint(os.environ.get('ORT_DISABLE_TELEMETRY'))\ndef disable_telemetry_events(): print('off')\n"
    )
    variables = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = "from paleogym.agents.networks.onnx import runtime; runtime()"
    child = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=variables | given, capture_output=True)
    assert child.stdout.decode().split() == seen.split()
