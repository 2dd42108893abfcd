"""The processor that we compile for, and the linking of finished code into this process.

Only llvmlite is needed here, so a start from the cache never pays for importing Numba.
"""

import ctypes
import functools
import threading
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from plywise.engine.jit.memory import TABLES
from plywise.engine.jit.switches import CPU_FEATURES, CPU_NAME

_linking = threading.Lock()
_linked: list[Any] = []  # code lives as long as its linker does


@functools.cache
def description() -> tuple[str, str, str, str]:
    """The platform, the processor, its features and the compiler's version."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = CPU_FEATURES if CPU_NAME else llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # some platforms name their processor but list no features
        features = ""
    cpu = CPU_NAME or llvm.get_host_cpu_name()
    return llvm.get_process_triple(), cpu, features, llvmlite.__version__


def target() -> Any:
    triple, cpu, features, _ = description()
    architecture = llvm.Target.from_triple(triple)
    relocation = "static" if architecture.name.startswith("x86") else "default"
    return architecture.create_target_machine(
        cpu=cpu, features=features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True
    )


def link(code: bytes, name: str) -> int:
    """Load object code and return the address of the function `name` in it."""
    with _linking:
        for symbol, table in list(TABLES.items()):
            llvm.add_symbol(symbol, ctypes.addressof(table))
        empty = llvm.parse_assembly("")
        empty.triple = description()[0]
        linker = llvm.create_mcjit_compiler(empty, target())
        linker.add_object_file(llvm.ObjectFileRef.from_data(code))
        linker.finalize_object()
        _linked.append((linker, code))
        return int(linker.get_function_address(name))
