"""Where games are kept, as opaque bytes."""
