"""Each question that a study can ask: its cases, its estimates, and their assembly into results."""
