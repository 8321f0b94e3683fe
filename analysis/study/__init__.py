"""The study file: its keys, its reading and its checks."""
