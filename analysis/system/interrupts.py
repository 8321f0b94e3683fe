"""Ctrl-C and SIGTERM: obeyed at once while there is nothing to tidy, and after tidying while there is.

A handler written in Python waits for the current NumPy call, and the interpreter then waits for its worker
threads. So the command leaves these signals to the system, except inside `tidying_on_interrupt`.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
# Shells report a process that a signal ended as this plus the signal's number.
_SIGNALLED = 128


class _Interrupted(BaseException):
    """Not an Exception, so that nothing on the way out mistakes it for a failure."""


def _exit_at_once(number: int, _frame: object = None) -> None:
    os._exit(_SIGNALLED + number)


def stop_at_once_on_interrupt() -> None:
    """For the command alone: in a notebook, Ctrl-C must not end the process."""
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            # The first process of a container is spared the system's default, so it needs a handler.
            signal.signal(number, _exit_at_once if os.getpid() == 1 else signal.SIG_DFL)


@contextmanager
def tidying_on_interrupt() -> Iterator[None]:
    """A signal that would end the process lets the body's `finally` and `with` blocks finish first."""
    handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    fatal = [number for number in _SIGNALS if handlers[number] in (signal.SIG_DFL, _exit_at_once)]
    if threading.current_thread() is not threading.main_thread():
        fatal = []
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        # Pressing Ctrl-C again must not cut the tidying short.
        if not isinstance(sys.exception(), _Interrupted):
            raise _Interrupted

    try:
        for number in fatal:
            signal.signal(number, unwind)
        yield
    finally:
        if received:
            _exit_at_once(received[0])
        for number in fatal:
            signal.signal(number, handlers[number])
