"""Clusterings, splits and comparisons. They are answered at once, and nothing is stored."""
