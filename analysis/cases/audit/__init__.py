"""What looks wrong in a file, and what its columns seem to be."""
