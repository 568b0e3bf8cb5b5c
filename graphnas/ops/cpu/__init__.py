"""The Numba back end, for float32 on the CPU. It never makes a tensor of edges × width."""
