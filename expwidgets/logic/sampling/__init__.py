"""Chances where no circuit gives them exactly: estimated from samples, and saying so."""
