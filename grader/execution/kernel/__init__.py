"""What runs inside the sandbox, in one process with the student's code."""
