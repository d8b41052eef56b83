"""What operator files use beside the mathematics: checks, shapes, the platform and registration."""
