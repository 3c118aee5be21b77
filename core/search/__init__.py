"""The engine. `registry` says which search a game gets; only the kernels' packages load numba."""
