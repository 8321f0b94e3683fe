"""The clusters of an analysis that publishes them: who stands out, and each one's shrunk figures."""
