"""The figures of a study, in each style."""
