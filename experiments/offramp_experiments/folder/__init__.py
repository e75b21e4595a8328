"""A result folder: its stored cells, what a study adds to them, and the tables made of them."""
