"""Everything but the widgets. Imports run one way: toolbox, products, models, geodata."""
