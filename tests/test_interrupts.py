"""A fit whose two halves would never end, and the signals that must end it."""

import signal

import pytest
from processes import PATIENCE, started
from support import FLORIDA

# One call that never returns to Python, as a very long NumPy call would not.
ENDLESS_FIT = """
import hashlib, os
import analysis.cases.read.readers
from analysis.cli import main
from analysis.system.cores import run_in_parallel

def work(_):
    os.write(1, b"working\\n")
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

analysis.cases.read.readers.read_bytes = lambda *_: run_in_parallel(work, 1, 2)
main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_command_stops_while_both_threads_are_busy(number):
    with started("fit", FLORIDA, code=ENDLESS_FIT) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["working\n"] * 2
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert "Traceback" not in process.stderr.read()


def test_ctrl_c_in_python_stops_the_sampler_on_the_second_thread_too():
    code = """
import os, types
import numpy as np
from analysis.system.cores import run_in_parallel
from analysis.inference.hamiltonian import advance

def sample(_):
    state, rng = types.SimpleNamespace(z=np.zeros((1, 2)), value=np.zeros(2)), np.random.default_rng(1)
    os.write(1, b"working\\n")
    while True:
        advance(state=state, remainder=lambda *_: (np.zeros(2), None), steps=0, rng=rng)

run_in_parallel(sample, 1, 2)
"""
    with started(code=code) as process:
        assert [process.stdout.readline() for _ in range(2)] == ["working\n"] * 2
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT


def test_a_second_signal_does_not_cut_the_tidying_short():
    code = """
import signal
from analysis.system.interrupts import tidying_on_interrupt
with tidying_on_interrupt():
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.raise_signal(signal.SIGTERM)
        print("tidied", flush=True)
print("went on")
"""
    with started(code=code) as process:
        assert (process.stdout.read(), process.wait()) == ("tidied\n", 128 + signal.SIGTERM)
