"""The curves of a run, as a picture and as a table that a screen reader can follow."""

from pathlib import Path

from matplotlib.figure import Figure

from captioner_app import atomic
from trainer.training.run import Progress


def write_curves(folder: Path, progress: Progress) -> None:
    checks = progress.validations
    steps = [one.step for one in checks]
    figure = Figure(figsize=(11, 4), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    switch = progress.phase_start if progress.phase else len(progress.losses)
    losses.plot(range(1, switch + 1), progress.losses[:switch], linewidth=0.8, label="training")
    losses.plot(steps, [one.loss for one in checks], "o-", label="validation")
    scores.plot(steps, [one.cider for one in checks], "o-", label="CIDEr")
    scores.plot(steps, [one.bleu4 for one in checks], "s--", label="BLEU-4")
    if rewards := progress.losses[switch:]:
        scores.plot(
            range(switch + 1, progress.step + 1), rewards, linewidth=0.8, label="self-critical reward"
        )
    for axes, title in ((losses, "Loss a token"), (scores, "Validation scores")):
        axes.set(title=title, xlabel="step")
        axes.legend()
    with atomic.file(folder / "curves.png") as draft:
        figure.savefig(draft, format="png")
    rows = [f"{one.step},{one.loss:.4f},{one.cider:.4f},{one.bleu4:.4f}\n" for one in checks]
    with atomic.file(folder / "curves.csv") as draft:
        draft.write_text("step,validation_loss,cider,bleu4\n" + "".join(rows), encoding="utf-8")
