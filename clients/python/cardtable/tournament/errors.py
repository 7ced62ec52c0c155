"""What stops a tournament. Each message is for the person who ran the command."""


class TournamentError(Exception):
    """The run cannot go on."""


class BadInput(TournamentError):
    """A flag, file or folder is wrong, and nothing has been changed."""
