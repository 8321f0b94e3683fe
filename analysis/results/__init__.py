"""The seam: before it nothing is rounded or worded, and after it nothing is estimated."""
