"""`python -m captioner_app` is the `captioner` command."""

from captioner_app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
