"""The calls that run a table."""

import pytest

from cardtable.client import Client, InvalidArgument, Unauthenticated
from cardtable.v1.view_pb2 import END_REASON_ABORTED


def test_a_table_is_run_from_its_invite_to_its_rematch(server):
    with Client(server.grpc_address) as client:
        seats = [{}, {"open": True}, {"bot": "random"}]
        # Whatever the cards, the guest then has one move before the first seat leads.
        rules = {"first_lead": "SPADES_FIRST_LEAD_LEFT_OF_DEALER"}
        game = client.new_game(
            "spades", rules, seats=seats, paused=True, allow_hints=True, allow_rematch=True
        )
        game_id, host, token = game.game_id, game.host_token, game.tokens[0]
        guest = client.join_game(game_id, client.renew_invite(game_id, host))
        assert not client.pause_game(game_id, host, paused=False).view.paused
        moved = client.move(game_id, token, client.get_hint(game_id, token), omit_view=True)
        assert moved.events
        assert not moved.HasField("view")
        assert client.set_away(game_id, guest.token).view.players[1].away
        assert client.end_game(game_id, host).view.result.reason == END_REASON_ABORTED
        assert [tenure.away_moves for tenure in client.get_seating(game_id, host)] == [0, 1, 0]
        steps = client.expand_record(game_id, host).steps
        assert steps == client.expand_record(client.get_record(game_id, host)).steps
        assert [len(hand.split()) for hand in steps[1].hands] == [17, 17, 17]
        following = client.rematch(game_id, token).game_id
        grant = client.replace_seat(following, host, 1, reopen=True, new_invite=True)
        assert client.join_game(following, grant.invite_code).view.hand

        with pytest.raises(InvalidArgument) as raised:
            client.new_game("spades", turn_seconds=5, away_after=101)
        assert raised.value.metadata == {"field": "clock.awayAfter", "min": "1", "max": "100"}


def test_a_private_game_with_banks_is_watched_and_adjudicated(server):
    with Client(server.grpc_address) as client:
        game = client.new_game("stortok", private=True, bank_seconds=90, increment_seconds=0.5)
        game_id, host = game.game_id, game.host_token
        assert game.view.clock.increment.ToMilliseconds() == 500
        renewed = client.renew_watch_token(game_id, host)
        for token in ("", game.watch_token):
            with pytest.raises(Unauthenticated):
                client.get_view(game_id, token)
        assert max(p.time_left.seconds for p in client.get_view(game_id, renewed).players) == 90
        second = client.replace_seat(game_id, host, 1, new_token=True, keep_tokens=True).token
        assert (
            client.get_view(game_id, second).hand == client.get_view(game_id, game.tokens[1]).hand
        )
        assert client.resign(game_id, host, seat=2).view.result.losers == [2]
        assert game.watch_token not in repr(game)
