"""Each way to fit a model, and the quantities that a fit is asked for."""
