"""Feedback, exports and the class report."""
