"""`@kernel`, its cache, records and intrinsics: the only code that touches Numba's or llvmlite's internals."""
