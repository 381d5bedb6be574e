"""Layer styling, the menu, and anything with a widget."""
