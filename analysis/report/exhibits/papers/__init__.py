"""The exhibits of the bundled report that follow the two papers."""
