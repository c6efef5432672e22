"""Confining a process with the Linux kernel's own means. Nothing has to be installed."""
