"""Divide rows into calibration, validation and test sets, and compare the ways to do so."""
