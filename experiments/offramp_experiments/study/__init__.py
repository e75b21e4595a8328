"""What a study is, and what its results depend on."""
