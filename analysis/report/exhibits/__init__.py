"""Typed builders of tables, figures and paragraphs, from results alone. Their words are in `templates/wording`."""
