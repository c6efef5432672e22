"""Kernels that cannot be forked, run as whole programs in the sandbox for a client outside it."""
