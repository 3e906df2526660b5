"""A real Redis or RabbitMQ for the demo and the tests."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from tagwright.demo.process import free_port, listening
from tagwright.demo.programs import installed
from tagwright.demo.server import Server


class Redis(Server):
    """Keeps nothing on disk, so a restart wipes it."""

    name = "Redis"

    def __init__(self) -> None:
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def configure(self, folder: Path) -> tuple[Sequence[str | Path], Mapping[str, str]]:
        program = installed("redis-server") / "bin/redis-server"
        return [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""], {}

    def ready(self) -> bool:
        return listening(self.port)


class RabbitMQ(Server):
    """Keeps its queues in `folder / "data"`."""

    name = "RabbitMQ"

    def __init__(self) -> None:
        super().__init__()
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}//"

    def configure(self, folder: Path) -> tuple[Sequence[str | Path], Mapping[str, str]]:
        prefix = installed("rabbitmq-server")
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.default = 127.0.0.1:{self.port}\ndistribution.listener.interface = 127.0.0.1\n"
        )
        (folder / "enabled_plugins").write_text("[].\n")
        # Erlang would start its port mapper as a daemon, which nothing would stop. Ours shares the process group.
        return ["sh", "-c", "epmd & exec rabbitmq-server"], {
            "PATH": os.pathsep.join([str(prefix / "lib/rabbitmq/sbin"), str(prefix / "bin"), os.defpath]),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(free_port()),
            "RABBITMQ_NODENAME": "tagwright@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "enabled_plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_LOGS": "-",
            # One scheduler that sleeps when idle, where the default is one a core that spins.
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
        }

    def ready(self) -> bool:
        return listening(self.port)
