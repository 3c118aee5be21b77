"""All that is compiled by numba, and the weights that it uses."""
