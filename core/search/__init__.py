"""The engine. `registry` says which search a game gets; only `kernels` loads numba."""
