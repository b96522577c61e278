"""Neurons, circuits and exact queries. No torch, scikit-learn or widgets."""
