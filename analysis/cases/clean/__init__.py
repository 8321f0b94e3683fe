"""Stacking, joining, deriving, keeping and taking, with an account of every row."""
