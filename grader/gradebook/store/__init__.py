"""The one store: our state lies in the gradebook, so that one transaction covers it and a mark."""
