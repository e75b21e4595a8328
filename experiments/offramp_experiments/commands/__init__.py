"""What the commands do besides running a study."""
