"""What our throw-away servers share: a temporary folder, an unprivileged user, and a wait until they answer."""

import os
import pwd
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from tagwright.demo.process import Process, free_port
from tagwright.errors import TagwrightError


class Server(ABC):
    """Listens on loopback at `url`. In a `with` block it is started, and afterwards stopped and its data deleted.

    `process.kill()` and then `start()` bring it back on the same port with the same data.
    """

    name: str
    url: str

    def __init__(self) -> None:
        self.port = free_port()

    @abstractmethod
    def configure(self, folder: Path) -> tuple[Sequence[str | Path], Mapping[str, str]]:
        """Write the configuration into `folder`, and give the command and its environment."""

    @abstractmethod
    def ready(self) -> bool: ...

    def start(self, wait: bool = True) -> Self:
        if not hasattr(self, "process"):
            self._prepare()
        try:
            self.process.start()
        except PermissionError as error:
            raise TagwrightError(
                f"{self.name} runs unprivileged and cannot use {error.filename}. "
                "Set TAGWRIGHT_PROGRAMS and TMPDIR to folders that every user may enter."
            ) from None
        if wait:
            self.process.wait_until(self.ready)
        return self

    def close(self) -> None:
        # Its data is about to go, so a clean shutdown would only cost time.
        if hasattr(self, "process"):
            self.process.kill()
        if hasattr(self, "folder"):
            shutil.rmtree(self.folder, ignore_errors=True)

    def _prepare(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"tagwright-{self.name.lower()}-"))
        command, variables = self.configure(self.folder)
        user: dict[str, Any] = {}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root, and none of them needs to.
            nobody = pwd.getpwnam("nobody")
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        # A bare environment keeps out the user's own JAVA_HOME, RABBITMQ_* and the like.
        env = {"PATH": os.defpath, "HOME": str(self.folder), "LANG": "C.UTF-8", **variables}
        self.process = Process(self.name, command, self.folder / "output.log", env, cwd=self.folder, **user)

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()
