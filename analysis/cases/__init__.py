"""From the user's files to the cases of each analysis."""
