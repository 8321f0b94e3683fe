"""From a file's bytes to its columns, with a module for each format."""
