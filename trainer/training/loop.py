"""Takes a run through its phases, validating, saving and stopping as it goes."""

import functools
import sys
import tempfile
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from tqdm import tqdm

from captioner_app import Captioner
from trainer.data.splits import Splits
from trainer.evaluation import caption_all
from trainer.export.bundle import Exporter
from trainer.metrics.scores import CiderReward, score
from trainer.training import schedule
from trainer.training.learner import Learner
from trainer.training.plots import write_curves
from trainer.training.run import Progress, Run, Validation


class Loop:
    def __init__(self, accelerator: Accelerator, run: Run, splits: Splits) -> None:
        self._accelerator = accelerator
        self._run = run
        self._vocabulary = run.vocabulary()
        model = run.model()
        self._options = options = model.config.train
        self._train, self._held_out = splits["train"], splits["val"][: options.validation_pictures]
        cache = Path(options.cache_folder) if options.cache_folder else run.folder / "features"
        self._learner = Learner(accelerator, model, self._vocabulary, cache)
        self.progress = Progress()
        if run.has("last"):
            tensors, self.progress = run.load("last")
            self._learner.restore(tensors)
            if accelerator.scaler and self.progress.scaler:
                accelerator.scaler.load_state_dict(self.progress.scaler)

    def train(self, max_steps: int | None) -> None:
        progress = self.progress
        phases = schedule.phases(self._options, len(self._train))
        while progress.phase < len(phases):
            if not self._run_phase(phases[progress.phase], max_steps):
                return
            if not any(phase.steps for phase in phases[progress.phase + 1 :]):
                return
            self._accelerator.wait_for_everyone()
            if self._run.has("best"):  # the next phase starts from the best weights, not the last
                self._learner.restore(self._run.load("best")[0])
            progress.phase, progress.phase_start = progress.phase + 1, progress.step

    def _run_phase(self, phase: schedule.Phase, max_steps: int | None) -> bool:
        """False if `max_steps` came before the phase's end."""
        progress, options, start = self.progress, self._options, self.progress.phase_start
        every = options.validate_every or schedule.steps_an_epoch(len(self._train), options.batch)
        end = start + phase.steps
        stop = min(end, max_steps or end)
        reward = (
            CiderReward([e.captions for e in self._train]) if phase.self_critical and phase.steps else None
        )
        with tqdm(
            desc="Self-critical" if reward else "Training",
            total=stop,
            initial=progress.step,
            unit="step",
            ascii=True,
            mininterval=2 if sys.stderr.isatty() else 60,
            disable=not self._accelerator.is_main_process or progress.step >= stop,
        ) as bar:
            while progress.step < end and not schedule.has_stalled(
                progress.validations, start, options.patience
            ):
                if progress.step >= stop:
                    return False
                chosen = schedule.batch_at(progress.step, len(self._train), options.batch, options.seed)
                rate = phase.rate(progress.step - start)
                progress.losses.append(
                    self._learner.step([self._train[i] for i in chosen], progress.step, rate, reward)
                )
                progress.step += 1
                bar.set_postfix({"reward" if reward else "loss": f"{progress.losses[-1]:.3f}"}, refresh=False)
                bar.update()
                due = (progress.step - start) % every == 0 or progress.step == end
                if due or progress.step == stop:
                    self._validate(due)
                if due or progress.step == stop or progress.step % options.save_every == 0:
                    self._save()
        return True

    @functools.cached_property
    def _exporter(self) -> Exporter:
        return Exporter(self._learner.model, self._vocabulary, self._run.setup().preset)

    def _measure(self, scheduled: bool) -> Validation:
        """Score the captions that the app would speak."""
        with tempfile.TemporaryDirectory(dir=self._run.folder, prefix=".validating-") as folder:
            bundle = Path(folder) / "bundle"
            self._exporter.write(bundle, ["int8"])
            captions = caption_all(Captioner(bundle, "cpu"), self._held_out)
        scores = score(captions, [example.captions for example in self._held_out])
        loss = self._learner.loss_on(self._held_out)
        return Validation(self.progress.step, loss, scores["cider"], scores["bleu4"], scheduled)

    def _validate(self, scheduled: bool) -> None:
        main = self._accelerator.is_main_process
        (result,) = broadcast_object_list([self._measure(scheduled) if main else None])
        best = all((result.cider, -result.loss) > (one.cider, -one.loss) for one in self.progress.validations)
        self.progress.validations.append(result)
        if main:
            scores = f"CIDEr {100 * result.cider:.1f}, BLEU-4 {result.bleu4:.3f}"
            remark = ", the best so far" if best else ""
            tqdm.write(
                f"Step {result.step}: validation loss {result.loss:.3f}, {scores}{remark}.", sys.stderr
            )
            if best:
                self._run.save("best", dict(self._learner.learning), self.progress)
            write_curves(self._run.folder, self.progress)

    def _save(self) -> None:
        if self._accelerator.is_main_process:
            self.progress.scaler = self._accelerator.scaler.state_dict() if self._accelerator.scaler else {}
            self._run.save("last", self._learner.snapshot(), self.progress)
