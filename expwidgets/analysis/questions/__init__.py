"""The questions that an Explainer answers, by topic."""
