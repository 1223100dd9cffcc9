"""`python -m trainer` is `captioner-train`, in the form that `accelerate launch -m` starts."""

from trainer.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
