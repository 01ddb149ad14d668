"""How functions become machine code: on first use, for one signature, cached on disk.

Algorithms and structures reach the search loop as function pointers. Each is compiled once, not
once per combination, and a run compiles only what it uses.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types.function_type import CompileResultWAP
from numba.core.typing import Signature
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

# Compiled code allocates nothing, so it needs no reference counts; dividing by zero gives inf.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


@cache
def _source_digest() -> str:
    """Numba watches only a function's own file, but kernels inline code from other files."""
    package = Path(__file__).parents[1]
    folders = ("algorithms", "engine", "structures")
    sources = sorted(path for folder in folders for path in (package / folder).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


class Kernel:
    """A function that Python or a kernel calls, or that a kernel receives as `pointer`.

    `variant` tells apart the closures that one definition yields.
    """

    def __init__(self, function: Any, signature: Signature, variant: object = "") -> None:
        self._function = function
        self._signature = signature
        self._variant = "".join(c if c.isalnum() else "_" for c in str(variant))
        self._compiled: Any = None

    @property
    def compiled(self) -> Any:
        if self._compiled is None:
            with global_compiler_lock:
                self._compiled = self._compiled or self._compile()
        return self._compiled

    @cached_property
    def pointer(self) -> Any:
        """The function as an argument to another kernel, with its address looked up once."""
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return self._function
        pointer: Any = CompileResultWAP(self.compiled.overloads[self._signature.args])
        pointer._numba_type_ = numba.types.FunctionType(self._signature)
        return pointer

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another by name."""
        return self.compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    def _compile(self) -> Any:
        function = self._function
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        function.__qualname__ = f"{function.__name__}{self._variant}_{_source_digest()}"
        dispatcher = numba.jit(nopython=True, **_OPTIONS)(function)
        # Numba tries the package's folder, then the user's cache; with neither, just compile.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher


def kernel(signature: Signature, variant: object = "") -> Callable[[Any], Kernel]:
    return lambda function: Kernel(function, signature, variant)


def helper(function: Any) -> Any:
    """A function that only kernels call. It is inlined, so their constant orders unroll it."""
    wrappers: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.jit(nopython=True, forceinline=True, **wrappers, **_OPTIONS)(function)


def primitive(function: Any, *signatures: Signature) -> Callable[[Any], Any]:
    """Register the decorated emitter of LLVM instructions as the compiled form of `function`."""

    def register(emit: Any) -> Any:
        members = {"key": function, "cases": list(signatures)}
        infer_global(function)(type(function.__name__, (ConcreteTemplate,), members))
        for signature in signatures:
            lower_builtin(function, *signature.args)(emit)
        return emit

    return register
