"""Making the course: release, audit and the student bundle."""
