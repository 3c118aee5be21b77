"""The searches that numba compiles. Nothing outside this package imports numba."""
