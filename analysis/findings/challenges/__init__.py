"""The objections that an opposing expert would raise: one module each, with one typed answer."""
