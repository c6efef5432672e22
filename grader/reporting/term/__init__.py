"""The whole term: each person's results across assignments, their total, and the page of it."""
