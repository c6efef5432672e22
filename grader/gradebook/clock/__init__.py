"""The clock that a course goes by, and what is known of when work came."""
