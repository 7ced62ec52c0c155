"""The rules of each game: pure, typed, and usable as a library."""
