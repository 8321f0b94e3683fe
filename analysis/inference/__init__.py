"""Numerical methods. Arrays go in and arrays come out: nothing here knows of studies or names."""
