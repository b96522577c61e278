"""The Engine protocol, the questions and their answers. No torch, scikit-learn or widgets."""
