"""Exhibits, tables, figures and the site, made from results alone."""
