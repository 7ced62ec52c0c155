"""What is stored: the messages of a game, and the number of the format."""

# The format that this release writes, in games, records and tournament results. It reads every
# earlier one too. Raise it only when something already stored changes its meaning: a new game,
# option or field needs no new number, since a reader refuses a name that it does not know.
FORMAT = 3
