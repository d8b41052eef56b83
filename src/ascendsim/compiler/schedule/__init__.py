"""From a graph of tensors to one kernel: its stages, their tiles, and their share on each core."""
