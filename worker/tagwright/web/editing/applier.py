"""Rewrites documents after corrections, in the background, one pass at a time."""

import logging
import threading
from collections.abc import Callable

from pydantic import BaseModel, Field

from tagwright.errors import TagwrightError
from tagwright.web.problems import crash_report

log = logging.getLogger(__name__)

RETRY_SECONDS = 30.0


class Progress(BaseModel):
    applying: bool = Field(description="True until every correction made on this server shows in searches.")
    error: str | None = Field(description="Why the last attempt stopped. It is repeated until it works.")


class Applier:
    def __init__(self, apply: Callable[[], None]) -> None:
        self._apply = apply
        self._changed = threading.Condition()
        self._asked = self._done = 0
        self._error: str | None = None
        # A pass that is cut off by the server's end loses nothing: the job records that one is due.
        threading.Thread(target=self._work, name="corrections", daemon=True).start()

    def ask(self) -> None:
        """Corrections that come during a pass share the next one."""
        with self._changed:
            self._asked += 1
            self._changed.notify()

    @property
    def progress(self) -> Progress:
        with self._changed:
            applying = self._done < self._asked
            return Progress(applying=applying, error=None if applying else self._error)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._done < self._asked, RETRY_SECONDS if self._error else None)
                asked = self._asked
            error = self._attempt()
            with self._changed:
                self._done, self._error = asked, error

    def _attempt(self) -> str | None:
        try:
            self._apply()
        except TagwrightError as error:
            log.warning("%s", error)
            return str(error)
        except Exception as error:
            log.exception("Corrections could not be applied.")
            return crash_report(error)
        return None
