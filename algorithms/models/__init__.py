"""The methods and their parts: arrays in, distributions out, no files."""
