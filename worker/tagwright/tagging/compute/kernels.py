"""Compiling loops over arrays with Numba."""

import logging
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

# In a kernel, `int` leaves a narrow or unsigned integer as it is. `wide` makes it one that arithmetic is safe with.
# `unsigned` is for an index that cannot be negative. Numba then leaves out the code that would count it from the end.
if TYPE_CHECKING:
    wide = unsigned = int
else:
    wide, unsigned = np.int64, np.uint64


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


def _prefetch(typing: Any, array: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        found, byte, word = context.make_array(array)(context, builder, arguments[0]), ir.IntType(8), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(found.strides, 0))
        address = builder.gep(builder.bitcast(found.data, byte.as_pointer()), [offset])
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        # For reading, into every level of the cache, as data.
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *map(word, (0, 3, 1))]
        )

    return numba.void(array, numba.intp), generate


# In a kernel, `prefetch(array, row)` has the processor fetch that row while other work goes on. Any number is safe.
prefetch: Any = intrinsic(_prefetch)
# How many rounds of a loop before its use a row is fetched.
AHEAD = 12


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be kept with Numba %s, so each process starts slowly. Upgrade Tagwright.",
        numba.__version__,
    )
