"""The review: a document on one model, which needs no script."""
