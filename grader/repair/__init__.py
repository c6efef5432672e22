"""A student's files in, a whole notebook and notes out. Runs nothing, stores nothing."""
