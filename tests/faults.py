"""Runs the command in a child process, to which something really happens."""

import os
import signal
import sys
from itertools import count

from tests.commands import command

_WRITES = {"write", "truncate", "fsync", "replace", "unlink", "mkdir", "rmdir", "chmod", "open", "utime"}


def in_child(setup, *arguments, stdin=""):
    """The exit code, or minus the signal. A fork, since a test starts some hundred of them."""
    if not (pid := os.fork()):
        try:
            setup()
            os._exit(command(*arguments, stdin=stdin).code)
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def before_write(number, act, names=_WRITES):
    """A setup that acts just before the child's n-th call, from 0, of a function that changes the disk."""

    def setup():
        calls = count()
        signal.signal(signal.SIGINT, signal.default_int_handler)

        def watch(frame, event, function):
            if event == "c_call" and function.__name__ in names and not _is_import(frame) and next(calls) == number:
                act()

        sys.setprofile(watch)

    return setup


def _is_import(frame):
    return "importlib" in frame.f_code.co_filename


def signalled(number, sent):
    return before_write(number, lambda: signal.raise_signal(sent))
