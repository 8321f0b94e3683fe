"""Whether an outcome differs between groups, once other things are allowed for."""
