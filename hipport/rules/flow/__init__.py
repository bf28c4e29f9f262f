"""What a function does: its control-flow graph, and what each value in it is made from. Start at `flows`."""
