import os

import onnx.parser
import pytest

from captioner_app import Captioner, CaptionerError, folders
from captioner_app.engine import device, model
from captioner_app.engine.network import Network
from captioner_app.models import store
from tests.samples import CAT

PROBE = """<ir_version: 10, opset_import: ["" : 21]>
probe (uint8[4, 64] a, int8[64, 16] b) => (int32[4, 16] sums) {sums = MatMulInteger(a, b)}"""
without_cuda = pytest.mark.skipif(device.cuda_present(), reason="this computer has CUDA")


def test_the_shipped_probe_is_this_graph():
    assert onnx.load(folders.asset("probe.onnx")) == onnx.parser.parse_model(PROBE)


def test_telemetry_is_off():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


@without_cuda
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_listed_provider_that_does_not_work_is_not_trusted():
    with pytest.raises(Exception, match=r"(?i)cuda"):
        device.open_session(folders.asset("probe.onnx"), device.CUDA)
    with pytest.raises(CaptionerError, match="No graphics card"):
        Captioner(device="gpu")


def test_an_unknown_device_is_refused():
    with pytest.raises(CaptionerError, match="auto, cpu or gpu"):
        Captioner(device="tpu")


@pytest.mark.parametrize("when", ["opening", "running"])
def test_a_failing_gpu_leaves_the_same_request_to_the_cpu(when, ready_home, monkeypatch):
    class Failing(Network):
        def __init__(self, bundle, target, precision):
            if (target, when) == (device.CUDA, "opening"):
                raise RuntimeError("out of memory")
            super().__init__(bundle, device.CPU, precision)
            self.device = target

        def encode(self, pixels, cancellation):
            if self.device == device.CUDA:
                raise RuntimeError("the device was lost")
            return super().encode(pixels, cancellation)

    folder = store.open_bundle("", ["int8"], print).folder
    monkeypatch.setattr(device, "cuda_present", lambda: True)
    monkeypatch.setitem(device.PRECISIONS, device.CUDA, ("int8",))
    monkeypatch.setattr(model, "Network", Failing)
    result = Captioner(folder).describe(CAT)
    assert "cat" in result.caption
    assert result.device == "cpu"
