"""LMS downloads and rosters into submitted/."""
