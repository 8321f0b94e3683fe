"""Whether a group is under-represented."""
