"""Compile the named entry into the cache, then hand its code to the parent on stdout."""

import pkgutil
import sys

from plywise.engine.jit import cache

if __name__ == "__main__":
    module, _, name = sys.argv[1].rpartition(".")
    target = pkgutil.resolve_name(f"{module}:{name}")
    sys.stdout.buffer.write(cache.sealed(target, cache.compile_once(target)))
