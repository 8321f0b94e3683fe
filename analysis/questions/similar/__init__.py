"""Which cases are like one given case."""
