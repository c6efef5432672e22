"""What a student's process says is not taken on trust: seals, controls, and the master's words."""
