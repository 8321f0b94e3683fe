"""At which stage of a sequence of decisions a gap arises."""
