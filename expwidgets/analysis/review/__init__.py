"""The figures of a review. None of them is about fewer than five rows."""
