"""The Python that cells run under: ours, or that of the course's own environment."""
