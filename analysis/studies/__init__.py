"""From a study to its results, with one module for each kind of study."""
