"""Side calculations of the bundled report on the two papers."""
