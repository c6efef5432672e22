"""Repair, scoring policy and the batch."""
