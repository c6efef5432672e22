"""Where an assignment is run: under which Python, or by stock nbgrader."""
