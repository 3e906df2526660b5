"""The arrays of a safetensors file, memory-mapped. The safetensors library would copy them into each process."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPES = {"F32": "<f4", "F16": "<f2", "I8": "i1", "U8": "u1", "I32": "<i4", "I64": "<i8", "U32": "<u4", "U64": "<u8"}


def mapped_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Those of another type, such as bfloat16, are left out."""
    # Nothing writes to them, but for read-only arrays Numba would compile each kernel a second time.
    content = np.asarray(np.memmap(path, np.uint8, "c"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header, body = json.loads(content[8:start].tobytes()), content[start:]
    return {
        name: body[slice(*entry["data_offsets"])].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") in _TYPES and "shape" in entry
    }
