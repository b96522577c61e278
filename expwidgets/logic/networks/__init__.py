"""The engine for feed-forward networks: linear bounds, attacks, and branch and bound."""
