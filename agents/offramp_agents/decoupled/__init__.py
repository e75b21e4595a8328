"""The three-tier paper's decoupled training: the edge learns, and vehicles only act."""
