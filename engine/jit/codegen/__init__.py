"""From kernels to machine code, through Numba and LLVM IR. Only a compile imports this."""
