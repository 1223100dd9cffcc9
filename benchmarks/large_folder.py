"""Large folders. `memory` describes 200 and then 2,000 photos; `rerun` reruns and reviews 100,000 files."""

import contextlib
import shutil
import sys

from benchmarks.common import memory_of, photos, scratch_home, timed
from tests.samples import encoded, photo, run


def memory(home):
    for count, paths in ((200, photos("train")[:200]), (2_000, photos("train")[200:2_200])):
        (folder := home / str(count)).mkdir()
        for path in paths:
            shutil.copyfile(path, folder / path.name)
        print(f"{count} photos: peak {max(memory_of('batch', folder)):.0f} MB", flush=True)


def rerun(home):
    from PySide6.QtWidgets import QApplication, QWidget

    from captioner_app.batch import jobs
    from captioner_app.batch.journal import Journal
    from captioner_app.gui.results import PAGE, ResultsDialog

    content = encoded(photo().resize((48, 32)), "JPEG")
    for number in range(100_000):
        (folder := home / "photos" / str(number // 20_000)).mkdir(parents=True, exist_ok=True)
        (folder / f"IMG_{number}.jpg").write_bytes(content)
    arguments = ("batch", home / "photos", "--recursive")
    print(f"first run over identical copies: {timed(run, *arguments):.1f} s")
    print(f"rerun: {timed(run, *arguments):.1f} s, peak {max(memory_of(*arguments)):.0f} MB")

    application, parent, dialogs = QApplication(["", "-platform", "offscreen"]), QWidget(), []
    with contextlib.closing(Journal()) as journal:
        steps = {
            "open": lambda: dialogs.append(
                ResultsDialog(parent, journal, jobs.latest(journal), None, None, None)
            ),
            "show": lambda: dialogs[0].present(),
            "next page": lambda: dialogs[0]._show(PAGE, 0),
            "last page": lambda: dialogs[0]._show(100_000 - PAGE, 0),
            "search": lambda: (dialogs[0].search.setText("img_99999"), dialogs[0]._select()),
        }
        for name, step in steps.items():
            print(f"results list, {name}: {1000 * (timed(step) + timed(application.processEvents)):.0f} ms")


if __name__ == "__main__":
    with scratch_home() as home:
        {"memory": memory, "rerun": rerun}[sys.argv[1]](home)
