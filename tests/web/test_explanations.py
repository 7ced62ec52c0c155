"""What the table tells its players: scores, endings, rules, timeouts and hints."""

import pytest

from tests.web.games import Game, against_bots, first_legal, overbid

pytestmark = pytest.mark.toolchain

PHONE = (375, 553)


@pytest.mark.parametrize(("pace", "clock"), [("Normal", {"turn": "600s"}), ("Instant", None)])
def test_a_hands_scoring_stays_until_it_is_dismissed(visit, server, expect, pace, clock):
    game = Game.create(server, spades={}, seats=against_bots(3), clock=clock)
    game.play_until(lambda view: len(view["hand"]) == 1, overbid)
    me = visit(pace=pace, size=PHONE, fake_time=True).sit(game).stop_time()
    game.move(0, first_legal(game.view(0)))
    if pace == "Normal":
        me.let_time_pass_until(".swept")
        me.page.clock.run_for(400)
        assert me.cards(".trick") == game.view()["spades"]["lastTrick"]["cards"]

    me.let_time_pass_until("[aria-label=Scoring]")
    me.page.clock.run_for(15_000)
    panel = me.page.get_by_role("region", name="Scoring")
    expect(panel).to_contain_text("missed 13: −130")
    expect(panel.get_by_role("timer")).to_have_count(1 if clock else 0)
    expect(me.button("Continue")).to_be_in_viewport(ratio=1)
    me.press("Continue")

    me.let_time_pass_until("[aria-label='Blind bid']")
    assert me.cards() == []
    me.button("See my cards").dispatch_event("click")
    me.let_time_pass_until(".offer [aria-disabled=false]")
    me.press("Bid blind six")
    me.wait_until(lambda: "tricks" in game.view()["spades"]["bids"][0])
    assert game.view()["spades"]["bids"][0] == {"tricks": 6, "blind": True}


def test_each_ending_has_its_reason_and_its_last_hand(visit, server, expect):
    me = visit(size=PHONE)
    for rules, reason in [
        ({"maxHands": 1}, "The limit of 1 hand was reached"),
        ({"losingScore": -100}, "You fell to the losing score of −100."),
        ({"targetScore": 1}, "More than one side reached 1, so the highest score wins."),
        ({"targetScore": 400, "start": {"scores": [0, 399, 0, 0]}}, "Fox reached 400."),
    ]:
        game = Game.create(server, spades=rules, seats=against_bots(3))
        me.sit(game.play_until(lambda view: "result" in view, overbid))
        expect(me.result).to_contain_text(reason)
        expect(me.result).to_contain_text("missed 13: −130")
        expect(me.page.locator(".heading p")).to_have_text("Game over")


def test_a_bag_penalty_and_the_rules_in_force_can_be_read_on_a_phone(visit, server, expect):
    rules = {"targetScore": 321, "start": {"bags": [10] * 4}}
    game = Game.create(server, spades=rules, seats=[{}] * 4)
    me = visit(size=PHONE).sit(game.play_until(lambda view: "lastHand" in view["spades"]))
    me.press("Scores")
    expect(me.page.get_by_role("dialog")).to_contain_text("bags −100")
    me.press("Close")

    sections = game.call("GET", "/view?rulesText=true")["view"]["rulesText"]["sections"]
    rules_in_force = [f"{section['title']}. {section['text']}" for section in sections]
    assert "321" in str(rules_in_force)
    me.press("Menu")
    for reader in (me, visit().open(game.invite)):
        expect(reader.page.locator("details.rules p")).to_have_text(rules_in_force)


def test_the_stortok_of_several_deals_is_named_and_never_safe(visit, server, expect):
    def lost_earlier(view):
        losers = view["result"]["losers"]
        return len(losers) == 1 and losers[0] in view["stortok"]["out"]

    seats = [{"bot": "random", "name": name} for name in ("Fox", "Heron")]
    games = (Game.create(server, stortok={"deals": 3}, seats=seats, seed=f"{n}") for n in range(40))
    game = next(game for game in games if lost_earlier(game.view()))
    [loser] = game.view()["result"]["losers"]
    me = visit().open(f"watch/{game.id}")
    expect(me.result.get_by_role("heading")).to_have_text(f"{seats[loser]['name']} is the Stortok")
    expect(me.page.locator(f".seat[data-seat='{loser}'] .tally")).to_have_text("Stortok")


def test_the_score_sheet_has_the_start_each_nil_and_the_bags(visit, server, expect):
    start = {"scores": [900, 850] * 2, "bags": [3, 1] * 2}
    rules = {"preset": "partnership", "targetScore": 1000, "maxHands": 1, "start": start}
    game = Game.create(server, spades=rules, seats=[{"name": "Robin"}, {}, {"name": "Sam"}, {}])
    for seat, tricks in enumerate([0, 2, 0, 2]):
        game.move(seat, {"tricks": tricks})
    me = visit().sit(game.finish())
    hand = game.view()["spades"]["lastHand"]
    for name, taken in zip(("You", "Sam"), hand["tricksWon"][::2], strict=True):
        outcome = f"took {taken} on a nil: −100" if taken else "made a nil: +100"
        expect(me.result).to_contain_text(f"{name} {outcome}")
        nil = me.page.locator(".sheet .nil", has_text=name)
        expect(nil).to_contain_text("nil −100" if taken else "nil +100")
    rows = me.page.locator(".sheet tbody tr")
    expect(rows.first).to_have_text("Start9003 bags8501 bag")
    expect(rows.last.locator("td").last).to_contain_text(f"{hand['sides'][1]['bags']} bag")


def test_players_of_one_name_are_told_apart(visit, server, expect):
    seats = [{"name": name} for name in ("Sam", "sam", "You", "Robin")]
    me = visit().sit(Game.create(server, stortok={}, seats=seats), 3)
    expect(me.page.locator(".plate .name")).to_have_text(["Sam (1)", "sam (2)", "You (3)", "Robin"])
    me.open().page.get_by_label("Your name").fill("\u200b")
    me.press("Deal")
    expect(me.alert).to_contain_text("That name cannot be shown.")


def test_a_name_that_is_cut_short_keeps_its_number(visit, server):
    seats = [{"name": name} for name in ("Robin", "Alexandrina", "Sam", "Alexandrina")]
    me = visit(size=PHONE).sit(Game.create(server, stortok={}, seats=seats))
    name = me.page.locator(".seat[data-seat='1'] .name")
    assert name.text_content() == "Alexandrina (2)"
    whole, given = (
        part.evaluate("part => part.scrollWidth > part.clientWidth")
        for part in (name, name.get_by_text("Alexandrina", exact=True))
    )
    assert (whole, given) == (False, True)


def test_hints_are_given_if_the_host_allows_them(visit, server, expect):
    me = visit().sit(Game.create(server, spades={}, seats=against_bots(3)))
    expect(me.button("Hint")).to_have_count(0)
    game = Game.create(server, spades={}, seats=against_bots(3), allowHints=True)

    def hint():
        me.press("Hint")
        return game.call("GET", "/hint", game.tokens[0])["move"]

    me.sit(game)
    bid = hint()
    expect(me.button(f"Hint: bid {bid['tricks']}")).to_be_visible()
    expect(me.prompt).to_have_text("Your turn to bid")
    game.move(0, bid)
    me.catch_up(game)
    card = hint()["card"]
    expect(me.page.locator(".picked")).to_have_attribute("data-card", card)


def test_a_player_who_goes_out_sees_their_last_card_and_can_skip_the_rest(visit, server, expect):
    def create(seed):
        seats = [{}, *[{"bot": "random"}] * 4]
        return Game.create(server, stortok={}, seats=seats, seed=seed, allowHints=True)

    def play_well(game):
        """Gives the moves made, and the number of events that the last one led to."""
        moves, events = [], []
        while "result" not in game.view():
            moves.append(game.call("GET", "/hint", game.tokens[0])["move"])
            events = game.move(0, moves[-1])["events"]
        return moves, len(events)

    tries = ((seed, *play_well(create(seed))) for seed in "abcdefgh")
    seed, moves = next((seed, moves) for seed, moves, events in tries if events > 60)
    game = create(seed)
    for move in moves[:-1]:
        game.move(0, move)
    me = visit(pace="Normal", fake_time=True).sit(game).stop_time()
    me.click_card(moves[-1]["card"])
    me.let_time_pass_until(f".pile [data-face='{moves[-1]['card']}']")
    me.let_time_pass_until("text=Skip ahead")
    me.press("Skip ahead")
    me.let_time_pass_until("[aria-label=Result]", within_ms=1000)
