"""Neurons with whole weights under a budget."""
