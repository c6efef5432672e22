"""Names are not identities: marks follow an assignment, notebook or student that is renamed."""
