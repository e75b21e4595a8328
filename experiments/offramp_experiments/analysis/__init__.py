"""From episodes to means, intervals and verdicts, and the folder that stores them."""
