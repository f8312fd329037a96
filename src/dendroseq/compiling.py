"""Python to machine code: Numba compiles a function once, and later processes only load it.

Starting Numba takes a second even where all is compiled, which is more than most runs compute.
But compiled functions here allocate nothing and call no library, so their code stands alone.
It is kept per user and CPU, and llvmlite loads it in milliseconds.
"""

import ctypes
import fcntl
import inspect
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from os import environ
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from dendroseq.bundle import source_digest

log = logging.getLogger(__name__)

# In compiled code these are casts that give plain numbers. Their own annotations say otherwise.
int32: Any = np.int32
int64: Any = np.int64
uint64: Any = np.uint64

OPTIONS: dict[str, Any] = {
    "_nrt": False,  # nothing is allocated, so nothing needs reference counts
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
ENTRY = "entry"
FLOATS = float, np.floating

_compiler = threading.RLock()
_engines: list[Any] = []  # loaded code lives as long as its engine does
_undeclared: list[Callable[[Any], None]] = []  # each makes a helper or intrinsic known to Numba


def compiled(function: Callable[..., Any]) -> Any:
    """Decorates a function that Python calls with numbers, arrays and named tuples of them.

    It releases the GIL, and is compiled once for each combination of types.
    """
    result: Any = {int: ctypes.c_int64, float: ctypes.c_double}.get(
        function.__annotations__["return"]
    )
    entries: dict[tuple[Any, ...], Any] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        words: list[Any] = []
        types = _flatten(arguments, words)
        if types not in entries:
            with _compiler:
                address = _load(_object_code(function, arguments, repr(types)))
            passed = (ctypes.c_double if type(w) is float else ctypes.c_int64 for w in words)
            pointers = ctypes.c_void_p, ctypes.c_void_p
            entries[types] = ctypes.CFUNCTYPE(ctypes.c_int32, *pointers, *passed)(address)
        returned, raised = (result or ctypes.c_int64)(), ctypes.c_void_p()
        if entries[types](ctypes.byref(returned), ctypes.byref(raised), *words) > 0:
            raise RuntimeError(f"the compiled function {function.__name__} failed")
        return returned.value if result else None

    return call


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """Decorates a function that compiled functions call. Python can call it too, uncompiled."""
    options = OPTIONS | options
    _undeclared.append(lambda numba: numba.extending.register_jitable(**options)(function))
    return function


def inlined(function: Callable[..., Any]) -> Any:
    """As `helper`, for one that is short beside the cost of passing it a tuple of many arrays."""
    return helper(function, forceinline=True)


def intrinsic(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Decorates a function that emits LLVM instructions where compiled code calls it.

    It takes a builder, which callers omit, and then numbers. `signature` is like `int64(int64)`.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def declare(numba: Any) -> None:
            arguments, result = numba.core.sigutils.normalize_signature(signature)

            def typer(*_: Any) -> Any:
                return result(*arguments)

            parameters = [*inspect.signature(emit).parameters.values()][1:]
            typer.pysig = inspect.Signature(parameters)  # type: ignore[attr-defined]
            numba.extending.type_callable(emit)(lambda _: typer)
            numba.extending.lower_builtin(emit, *arguments)(
                lambda context, builder, _, values: (
                    emit(builder, *values) or context.get_dummy_value()
                )
            )

        _undeclared.append(declare)
        return emit

    return decorate


@intrinsic("void(int64)")
def prefetch(builder: Any, address: Any) -> None:
    """Start loading a byte into the cache. An address past the end is harmless."""
    from llvmlite import ir

    pointer, flag = builder.inttoptr(address, ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
    reading, locality, for_data = flag(0), flag(3), flag(1)
    builder.call(function, [pointer, reading, locality, for_data])


@intrinsic("int64(int64)")
def trailing_zeros(builder: Any, bits: Any) -> Any:
    from llvmlite import ir

    return builder.cttz(bits, ir.IntType(1)(False))


def assemble(name: str, source: Callable[[], str]) -> int:
    """The address of the function `ENTRY` in some LLVM source, which `name` stands for."""

    def compile_() -> bytes:
        module = _llvm().parse_assembly(source())
        module.triple = _llvm().get_process_triple()
        return _machine().emit_object(module)

    with _compiler:
        return _load(_cached(None, name, compile_))


def is_first_use() -> bool:
    """Whether nothing has been compiled yet for this CPU and this version of dendroseq."""
    return not _folder().exists()


@cache
def cpu() -> tuple[str, str]:
    """The CPU to compile for, and its features, as Numba chooses them.

    The features that it lacks must be named too: a virtual machine may mask some that the CPU's
    name implies.
    """
    name = environ.get("NUMBA_CPU_NAME") or _llvm().get_host_cpu_name()
    features = "" if name == "generic" else _llvm().get_host_cpu_features().flatten()
    return name, environ.get("NUMBA_CPU_FEATURES", features)


def cpu_features() -> set[str]:
    return {flag[1:] for flag in cpu()[1].split(",") if flag.startswith("+")}


def _flatten(values: Sequence[Any], words: list[Any]) -> tuple[Any, ...]:
    """Adds the values to `words` as Numba's calling convention has them, and gives their types."""
    types: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            # NumPy's C struct starts with the address. `value.ctypes.data` takes ten times as long.
            address = ctypes.c_int64.from_address(id(value) + object.__basicsize__).value
            words += 0, 0, value.size, value.itemsize, address, *value.shape, *value.strides
            types.append((value.dtype, _layout(value), value.ndim))
        elif isinstance(value, tuple):
            types.append(_flatten(value, words))
        else:
            words.append(float(value) if isinstance(value, FLOATS) else int(value))
            types.append(type(words[-1]))
    return tuple(types)


def _layout(array: np.ndarray) -> Any:
    return "C" if array.flags.c_contiguous else "A"


def _object_code(function: Callable[..., Any], arguments: Sequence[Any], types: str) -> bytes:
    def compile_() -> bytes:
        import numba.extending

        while _undeclared:
            _undeclared.pop()(numba)

        def type_of(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, _layout(value))
            if isinstance(value, tuple):
                return numba.types.BaseTuple.from_types([*map(type_of, value)], type(value))
            return numba.float64 if isinstance(value, FLOATS) else numba.int64

        returns = {int: numba.int64, float: numba.float64, None: numba.void}
        signature = returns[function.__annotations__["return"]](*map(type_of, arguments))
        dispatcher = numba.njit(signature, **OPTIONS)(function)
        module = _llvm().parse_assembly(dispatcher.inspect_llvm(signature.args))
        module.get_function(dispatcher.overloads[signature.args].fndesc.llvm_func_name).name = ENTRY
        return _machine().emit_object(module)

    stage = function.__module__.split(".")[1]
    return _cached(stage, f"{function.__module__}.{function.__name__}({types})", compile_)


def _cached(stage: str | None, name: str, compile_: Callable[[], bytes]) -> bytes:
    """A file that is damaged or can't be written only costs the time to compile."""
    path = _folder() / xxh3_64_hexdigest(name.encode())
    if code := _read(path):
        return code
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if stage and log.isEnabledFor(logging.WARNING):
            path.with_name(f"{stage}.announced").touch(exist_ok=False)
            log.warning(f"Compiling dendroseq.{stage} for this CPU: some seconds, this once.")
    with _alone_at(path):
        if not (code := _read(path)):
            code = compile_()
            with suppress(OSError):
                path.write_bytes(xxh3_128_digest(code) + code)
    return code


def _read(path: Path) -> bytes | None:
    with suppress(OSError):
        stored = path.read_bytes()
        if xxh3_128_digest(stored[16:]) == stored[:16]:
            return stored[16:]
    return None


@contextmanager
def _alone_at(path: Path) -> Iterator[None]:
    """Waits for another process that is compiling the same, where the file system has locks."""
    with ExitStack() as stack:
        with suppress(OSError):
            fcntl.flock(stack.enter_context(path.open("ab")), fcntl.LOCK_EX)
        yield


@cache
def _folder() -> Path:
    """Named after all of the source, since constants from any module end up in the code."""
    options = sorted(item for item in environ.items() if item[0].startswith("NUMBA_"))
    target = xxh3_64_hexdigest(repr((cpu(), options, _llvm().llvm_version_info)).encode())
    return user_cache_path("dendroseq") / source_digest() / f"{cpu()[0]}-{target}"


@cache
def _llvm() -> Any:
    """Loaded on first use, so that a module may hold helpers without slowing every import."""
    import llvmlite.binding

    llvmlite.binding.initialize_native_target()
    llvmlite.binding.initialize_native_asmprinter()
    return llvmlite.binding


def _machine() -> Any:
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(*cpu(), opt=3, codemodel="jitdefault", jit=True)


def _load(code: bytes) -> int:
    engine = _llvm().create_mcjit_compiler(_llvm().parse_assembly(""), _machine())
    engine.add_object_file(_llvm().ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return engine.get_function_address(ENTRY)
