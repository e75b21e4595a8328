"""What a scenario can set, and how its files are read and checked."""
