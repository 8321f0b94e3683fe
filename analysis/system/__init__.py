"""Files, signals, streams and threads, and what differs between systems."""
