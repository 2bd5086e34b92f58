"""Compiles a checkout's kernels against the CPU model of Ascend C, and runs them."""
