"""The model-based data survey: plan, chunks, merge."""
