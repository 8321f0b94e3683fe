"""The reported quantities, from each method's posterior."""
