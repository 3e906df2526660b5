"""Compiling loops over arrays with Numba."""

import logging
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numba
import numpy as np

# In a kernel, `int` leaves a narrow or unsigned integer as it is. This makes it one that arithmetic is safe with.
if TYPE_CHECKING:
    wide = int
else:
    wide = np.int64


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile a function when it is first called, and keep its machine code for the next process.

    No kernel divides by zero, and leaving out the checks for it lets loops be vectorised.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        from tagwright.tagging.compute.machine_code import keep

        keep(compiled)
    except (ImportError, AttributeError, TypeError):
        # Numba's own `cache=True` is no way out: it would run old code after an upgrade of an imported module.
        _warn_once()
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """For a kernel that makes no array. It counts no references to its arguments, which can cost more than its work."""
    return kernel(function, _nrt=False, forceinline=True)


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be kept with Numba %s, so each process starts slowly. Upgrade Tagwright.",
        numba.__version__,
    )
