"""Local kriging of depth: the spatial backbone of every method. docs/methods.md gives the reasons."""
