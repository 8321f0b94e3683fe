"""From cases to a model: its encoders, terms and columns, and the safeguards that add to them."""
