"""What a master says: its cells, its questions, and which test belongs to which."""
