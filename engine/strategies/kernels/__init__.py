"""The hot algorithms, as kernels that are written once, against the module `rules`.

As it stands, `rules` asks a `Game` in Python, and the algorithms run in the interpreter. For a
`CompiledGame` it is replaced by that game's own kernels, and they are compiled together.
"""
