"""The refusals that several calls share."""

from cardtable.engine.errors import Refusal


def invalid(message: str, **facts: object) -> Refusal:
    return Refusal("INVALID_REQUEST", message, **facts)


def too_many(field: str, limit: int, things: str) -> Refusal:
    return invalid(f"{field} takes at most {limit:,} {things}.", field=field, max=limit)


def game_not_found() -> Refusal:
    # The id is not quoted, in case a token was pasted in its place.
    return Refusal(
        "GAME_NOT_FOUND", "There is no game with this id. It may have expired or been deleted."
    )


def game_unreadable() -> Refusal:
    return Refusal(
        "GAME_UNREADABLE",
        "This game's stored data is damaged. Start another, and tell the service's operator.",
    )


def game_too_new() -> Refusal:
    return Refusal("GAME_TOO_NEW", "A newer release stored this game. Try again to reach one.")


def game_paused() -> Refusal:
    return Refusal("GAME_PAUSED", "The host has paused the game. Wait for it to resume.")


def not_stored() -> Refusal:
    return Refusal("STORE_UNAVAILABLE", "The game was not stored. Try again.")


def invalid_token() -> Refusal:
    return Refusal(
        "INVALID_TOKEN",
        "The token is not one that this call takes for this game, or has been replaced. "
        "Send the one you were given as `authorization: Bearer TOKEN`.",
    )


def private_game() -> Refusal:
    return Refusal(
        "INVALID_TOKEN",
        "This game is private. Send a seat's token, the host's or the game's watchToken as "
        "`authorization: Bearer TOKEN`.",
    )


def stale_etag(version: int) -> Refusal:
    return Refusal(
        "STALE_ETAG",
        f"The game is now at version {version}, which has another etag. Look at it again first.",
        version=version,
    )


def token_needed(whose: str) -> Refusal:
    return Refusal(
        "INVALID_TOKEN", f"This call needs {whose} token. Send `authorization: Bearer TOKEN`."
    )


def host_only(action: str) -> Refusal:
    return Refusal("HOST_ONLY", f"Only the host may {action}. Send the host token.")


def backend_only(what: str, has_token: bool = False, **facts: object) -> Refusal:
    advice = (
        "A token that is also sent decides alone, so leave it out."
        if has_token
        else "Start the server with --backend-keys NAME=KEY, and send that KEY as `x-api-key`."
    )
    return Refusal("BACKEND_ONLY", f"{what} needs a backend's key. {advice}", **facts)


def request_id_reused() -> Refusal:
    return Refusal(
        "REQUEST_ID_REUSED", "This request id was used for a different call. Make a new one."
    )


def shutting_down() -> Refusal:
    return Refusal("SHUTTING_DOWN", "This replica is stopping. Try again to reach another.")
