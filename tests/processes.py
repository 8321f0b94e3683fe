"""The command as a process of its own, for tests of signals, streams and full disks."""

import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

# Seconds. Far longer than the right behaviour takes on a busy machine, and far shorter than the wrong one.
PATIENCE = 60
MAIN = "from analysis.cli import main; main()"


@contextmanager
def started(*arguments, code=MAIN, largest_file=None, **options):
    """`largest_file` makes longer writes fail part of the way through, as they do on a full disk."""

    def prepare():
        # Tests that run in the background inherit an order to ignore these.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        if largest_file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    command = [sys.executable, "-B", "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, preexec_fn=prepare, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(*arguments, **options):
    with started(*arguments, **options) as process:
        output, errors = process.communicate()
    return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def stand_in_quarto(folder, body, version="1.9.38"):
    return script(folder / "stand-in-quarto", f'[ "$1" = --version ] && echo {version} && exit\n{body}')
