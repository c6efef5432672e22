"""What a test cell says besides passing or raising."""
