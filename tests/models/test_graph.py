import numpy as np
import pytest
from onnx import TensorProto

from captioner_app.engine.device import open_session
from captioner_app.models.graph import write_graph


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-5), ("float16", 2e-3), ("int8", 0.02)])
@pytest.mark.parametrize("width", [256, 100])
def test_a_dense_layer_is_close_for_every_row_whatever_its_neighbours(precision, error, width, tmp_path):
    random = np.random.default_rng(0)
    weight, bias = random.normal(size=(48, width)).astype("f"), random.normal(size=48).astype("f")
    rows = (random.normal(size=(5, width)) * [[1], [300], [0.01], [0], [1]]).astype("f")
    rows[4, 7] = 200  # one huge channel
    with write_graph(tmp_path / "layer.onnx", precision) as graph:
        result = graph.linear(graph.input("x", TensorProto.FLOAT, ["rows", width]), weight, bias)
        graph.node("Identity", result, outputs=[graph.output("y", TensorProto.FLOAT, ["rows", 48])])
    session = open_session(tmp_path / "layer.onnx", "cpu")
    (found,) = session.run(None, {"x": rows})
    exact = rows @ weight.T
    assert (
        np.linalg.norm(found - bias - exact, axis=1) <= error * np.linalg.norm(exact, axis=1) + 1e-5
    ).all()
    if precision == "int8" and width % 16 == 0:
        assert (session.run(None, {"x": rows[:1]})[0] == found[:1]).all()
