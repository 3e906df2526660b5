"""What we allow for in the application that writes to an index. `--help` imports this, so it must stay light."""

from typing import Literal

# How long a document is left alone after each write, so that the application's next conditional write is not refused.
SETTLE_SECONDS = 2.0

# How the application uses `version_type=external`: unknown, never, in steps of more than one, in steps of one, or with
# `external_gte` and new content at the same version.
ExternalVersions = Literal["detect", "none", "spaced", "consecutive", "repeated"]
