"""Surveys as resources: submitted, watched, and read once the job engine has run them."""
