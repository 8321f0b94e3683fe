"""One description of a table, and the formats that it is written in."""
