"""The local search for integer weights on logistic loss."""
