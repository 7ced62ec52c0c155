"""`cardtable serve`."""

from cardtable.server.main import serve


def main(arguments: list[str]) -> None:
    serve(arguments)
