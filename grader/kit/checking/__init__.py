"""What every check is made of: running it, reading results, and showing the verdict."""
