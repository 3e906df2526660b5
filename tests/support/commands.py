"""Running a command in the test's own process, which saves the seconds that a new one spends on imports."""

import contextlib
import io
import logging
import os
import signal
import sys
from subprocess import CompletedProcess
from unittest import mock

from tagwright.cli.main import main

TIMEOUT_SECONDS = 120


def _time_out(*_):
    raise AssertionError("The command did not end.")


def run_here(*arguments, status=0, **variables):
    """`variables` are added to the environment. What the command changes in the process is put back."""
    stdout, stderr, ours = io.StringIO(), io.StringIO(), logging.getLogger("tagwright")
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        signal.signal(signal.SIGALRM, _time_out)
        signal.alarm(TIMEOUT_SECONDS)
        stack.callback(signal.alarm, 0)
        for logger in (logging.root, ours):
            stack.callback(logger.setLevel, logger.level)
        stack.enter_context(mock.patch.object(logging.root, "handlers", []))
        stack.enter_context(mock.patch.dict(os.environ, variables))
        argv = ["tagwright", *map(str, arguments)]
        stack.enter_context(mock.patch.multiple(sys, argv=argv, stdin=io.StringIO(), stdout=stdout, stderr=stderr))
        code = 0
        try:
            main()
        except SystemExit as exit:
            code = exit.code or 0
    assert code == status, stderr.getvalue()
    return CompletedProcess(argv, code, stdout.getvalue(), stderr.getvalue())
