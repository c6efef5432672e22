"""A course folder over the years: upgrading it, and starting the next term from it."""
