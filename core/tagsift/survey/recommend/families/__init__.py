"""A family is a function from the training data and the simpler families' trials to its own."""
