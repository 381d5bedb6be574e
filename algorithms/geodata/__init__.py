"""Boreholes, logs, grids, terrain, and their files."""
