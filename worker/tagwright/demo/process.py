"""A background process that never outlives ours."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from tagwright.errors import TagwrightError

_handed_out: set[int] = set()


def free_port() -> int:
    """A loopback port that nothing listens on, and that no earlier call has returned."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A command in a process group of its own, with its output in `log`. It can be started again after a stop."""

    def __init__(
        self, name: str, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None, **popen: Any
    ) -> None:
        self.name = name
        self.log = log
        self._command = command
        self._options = {"env": env, "start_new_session": True, **popen}
        self._started: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None

    @property
    def pid(self) -> int:
        assert self._started, f"{self.name} was not started"
        return self._started[0].pid

    @property
    def running(self) -> bool:
        return self._started is not None and self._started[0].poll() is None

    def start(self) -> Self:
        self.kill()
        with self.log.open("ab") as log:
            main = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options)
        # The guard's input closes when we die, even by kill -9, and it then takes the group down.
        guard = ["sh", "-c", 'read _; kill -KILL "-$0" 2>/dev/null', str(main.pid)]
        self._started = main, subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)
        return self

    def check(self) -> None:
        if not self.running:
            raise TagwrightError(f"{self.name} stopped unexpectedly. Its last output:\n{self.tail()}")

    def wait_until(self, ready: Callable[[], bool], seconds: float = 300) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise TagwrightError(f"{self.name} was not ready in {seconds:.0f} s. Its last output:\n{self.tail()}")
            time.sleep(0.1)

    def wait(self, seconds: float) -> int | None:
        """Its exit status, or None if it has not ended in that time."""
        with suppress(subprocess.TimeoutExpired):
            return self._started[0].wait(seconds) if self._started else None
        return None

    def tail(self, lines: int = 15) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-lines:])

    def stop(self, grace: float = 20) -> int | None:
        """Ask it to stop, then insist. Gives its exit status, or None if it did not stop when asked."""
        try:
            if self._started:
                self._started[0].terminate()
            return self.wait(grace)
        finally:
            self.kill()

    def kill(self) -> None:
        if self._started:
            (main, guard), self._started = self._started, None
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
                os.killpg(main.pid, signal.SIGKILL)
            main.wait()
            guard.kill()
            guard.communicate()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
