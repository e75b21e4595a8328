"""What the learners share: networks, training, snapshots and checkpoints."""
