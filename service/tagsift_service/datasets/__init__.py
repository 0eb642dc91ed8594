"""Datasets: uploaded files, stored by column."""
