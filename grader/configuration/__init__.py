"""What a course's nbgrader_config.py asks of nbgrader, and how we follow it."""
