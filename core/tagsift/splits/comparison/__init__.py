"""The k-rank paper's study on the caller's data, and a test that no method can choose."""
