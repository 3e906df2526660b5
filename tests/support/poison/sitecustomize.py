"""On PYTHONPATH, this makes every Tagger die, hang or fail on a text that asks for it."""

import os
import signal
import time

from tagwright.tagging.tagger import Tagger

scored_inputs = Tagger.scored_inputs


def poisoned(self, inputs):
    text = repr(inputs)
    if "CRASH" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if "HANG" in text:
        time.sleep(600)
    if "EXHAUST" in text:
        raise MemoryError(text)
    return scored_inputs(self, inputs)


Tagger.scored_inputs = poisoned
