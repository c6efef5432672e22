"""Cells in, results out: sandbox, warm kernels and pools. Knows no gradebook."""
