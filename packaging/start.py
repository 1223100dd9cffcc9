"""Sets up whatever is missing, then opens Captioner, or with --test runs its tests.

Any other arguments go to `captioner` or to pytest. This file needs only Python's standard library.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
ENVIRONMENT = PROJECT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def run(purpose: str, *command: "str | Path") -> None:
    print(purpose, file=sys.stderr, flush=True)
    if subprocess.call(command, stdout=sys.stderr) != 0:
        sys.exit("That step failed; the lines above say why. Mend it, and run this again.")


def install_system_packages(packages: "list[str]") -> None:
    if not shutil.which("apt-get"):
        return
    listing = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {
        name for line in lines if line.startswith("installed") for name in line.replace(",", " ").split()
    }
    if missing := [name for name in packages if name not in present]:
        apt = [
            *([] if os.geteuid() == 0 else ["sudo"]),
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "-qq",
        ]
        print("These system packages are needed: " + ", ".join(missing), file=sys.stderr, flush=True)
        subprocess.call([*apt, "update"], stdout=sys.stderr)  # one broken source need not stop the install
        run("Installing them.", *apt, "install", "--yes", "--no-install-recommends", *missing)


def install_project(extra: str) -> None:
    if not shutil.which("pip", path=PROGRAMS):
        run("Making a Python environment in .venv.", sys.executable, "-m", "venv", ENVIRONMENT)
    stamp = ENVIRONMENT / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256(bytes(PROJECT) + (PROJECT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        target = f"{PROJECT}[{extra}]" if extra else PROJECT
        purpose = "Installing Captioner's libraries. This takes a few minutes, once."
        run(purpose, PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", target)
        stamp.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Captioner needs Python 3.11 or newer. Install it, and run this with it.")
    testing = arguments[:1] == ["--test"]
    packages = (PROJECT / "packaging/debian-app.txt").read_text().split()
    install_system_packages([*packages, "libimage-exiftool-perl"] if testing else packages)
    install_project("test" if testing else "")
    if testing:
        return subprocess.call([PROGRAMS / "python", "-m", "pytest", *arguments[1:]], cwd=PROJECT)
    return subprocess.call([PROGRAMS / "captioner", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
