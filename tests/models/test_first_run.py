import errno
import shutil
import subprocess
import time
import types

import huggingface_hub
import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from captioner_app import Captioner, CaptionerError
from captioner_app.models import smolvlm, store
from captioner_app.models.catalogue import DEFAULT
from captioner_app.models.download import download
from tests.hub import serving
from tests.samples import CAT, command_line, run


@pytest.fixture
def hub(model_home, monkeypatch, home):
    with serving(model_home) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("HF_TOKEN", "hf_private")
        yield server
    shutil.rmtree(home, ignore_errors=True)  # it is large


def large_files(home):
    return sorted(path.name for path in home.rglob("*") if path.stat().st_size > 10_000_000)


def start():
    return subprocess.Popen(
        command_line("describe", CAT), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def kill_when(condition):
    with start() as process:
        while not condition():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()


def test_two_first_runs_at_once_download_once_and_later_runs_stay_offline(hub):
    with start() as first, start() as second:
        outputs = [first.communicate(), second.communicate()]
    assert all("cat" in out for out, _ in outputs)
    announced = "Downloading the model smolvlm-500m, 1.0 GB, from huggingface.co"
    assert sorted((announced in err, "Waiting for another" in err) for _, err in outputs) == [
        (False, True),
        (True, False),
    ]
    assert [name for verb, name, _ in hub.requests if verb == "GET"] == [
        "tokenizer.json",
        "model.safetensors",
    ]
    assert "hf_private" not in repr(hub.requests)
    hub.requests.clear()
    assert run("describe", CAT).stderr == ""
    assert hub.requests == []


def test_kills_while_downloading_and_building_leave_nothing_half_made(hub, home):
    hub.fault = "slow"
    kill_when(lambda: any(path.stat().st_size > 10_000_000 for path in home.rglob("*.incomplete")))
    assert store.pending_download("")
    hub.fault = ""
    kill_when(lambda: any(home.rglob("decoder-int8.weights")))
    assert not any(home.glob("cache/built/*/[0-9]*"))
    hub.fault = "gone"
    assert "cat" in run("describe", CAT).stdout
    assert large_files(home) == ["decoder-int8.weights", "encoder-int8.weights", "model.safetensors"]


@pytest.mark.parametrize(("fault", "mend"), [("cut", "captioner models add"), ("corrupt", "arrived damaged")])
def test_a_bad_download_is_thrown_away(hub, home, fault, mend):
    hub.fault = fault
    done = run("describe", CAT)
    assert (done.returncode, done.stdout, large_files(home)) == (1, "", [])
    assert mend in done.stderr


def test_with_no_network_the_named_mend_works(hub, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "captioner models add FOLDER" in run("describe", CAT).stderr
    assert "Added smolvlm-500m" in run("models", "add", hub.folder).stdout
    assert "cat" in run("describe", CAT).stdout
    next(home.rglob("decoder-int8.weights")).unlink()  # as a disk cleaner would
    assert "cat" in run("describe", CAT).stdout
    assert hub.requests == []
    assert run("models", "remove", "smolvlm-500m").returncode == 0
    assert large_files(home) == []


def test_progress_is_right_through_the_hubs_storage_client(monkeypatch, tmp_path):
    def fetch(repository, name, tqdm_class, **options):
        size = next(file.size for file in DEFAULT.files if file.name == name)
        with XetDownloadProgressReporter(
            reconstruction_desc="", total=size, log_level=0, tqdm_class=tqdm_class
        ) as bars:
            for done in (size // 2, size):
                counts = {
                    "total_bytes_completed": done,
                    "total_transfer_bytes_completed": done,
                    "total_bytes": size,
                }
                rates = {"total_bytes_completion_rate": 1, "total_transfer_bytes_completion_rate": 1}
                bars.update_progress(types.SimpleNamespace(**counts, **rates))

    shares = []
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    with pytest.raises(CaptionerError, match="arrived damaged"):
        download(DEFAULT, tmp_path, lambda stage, share: shares.append(round(share, 1)))
    assert shares[-5:-1] == [0.5, 0.5, 1, 1]


def test_too_little_space_is_found_before_the_download(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(9, 9, 10**9))
    with pytest.raises(CaptionerError, match=r"needs 1.6 GB of free space"):
        Captioner()


def test_a_disk_that_fills_while_building_leaves_no_bundle(model_home, home, monkeypatch):
    def fill(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    (home / "data").mkdir()
    (home / "data/weights").symlink_to(model_home / "data/weights", target_is_directory=True)
    monkeypatch.setattr(smolvlm, "_decoder", fill)
    with pytest.raises(CaptionerError, match="is full"):
        Captioner()
    assert large_files(home / "cache") == []
