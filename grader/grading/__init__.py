"""The way of a submission from its folder to its marks, and the scoring policy."""
