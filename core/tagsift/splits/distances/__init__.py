"""Searches by distance that never hold a large rows-by-rows matrix."""
