"""Results in words, through the Jinja templates."""
