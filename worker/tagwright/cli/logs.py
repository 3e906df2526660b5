"""Logs on standard error, as plain lines or as JSON."""

import json
import logging
import sys
import warnings
from datetime import UTC, datetime

from tagwright.cli.terminal import plain_line


class _Handler(logging.Handler):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        level, message = record.levelname.lower(), record.getMessage().strip()
        error = record.exc_info[1] if record.exc_info else None
        # Celery attaches a traceback to every lost connection. Only our own show a fault in the program.
        trace = (
            logging.Formatter().formatException(record.exc_info)
            if error and record.exc_info and record.name.startswith("tagwright")
            else ""
        )
        if self.as_json:
            at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
            entry = {"time": at, "level": level, "message": message, **getattr(record, "figures", {})}
            line = json.dumps(entry | ({"traceback": trace} if trace else {}))
        else:
            line = "\n".join(filter(None, [plain_line(level, message), trace]))
        # Looked up each time, since a progress bar replaces the stream in order to print above itself.
        print(line, file=sys.stderr, flush=True)


def start_logging(as_json: bool) -> None:
    logging.basicConfig(handlers=[_Handler(as_json)], level=logging.WARNING, force=True)
    logging.getLogger("tagwright").setLevel(logging.INFO)
    # We report the engine's failures ourselves, and its deprecation warnings would come with every reply.
    for name in ("opensearch", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="opensearchpy")
