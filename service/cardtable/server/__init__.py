"""Settings, wiring, lifecycle and logs."""
