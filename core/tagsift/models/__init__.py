"""Fitted models: their JSON form, and how to simulate, score, describe and export them."""
