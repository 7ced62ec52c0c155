"""Bot tournaments."""
