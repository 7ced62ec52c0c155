"""Both games written a second time, plainly, from their rules pages and sharing no engine code.

Each is a generator: it yields the seat to move with its legal words, is sent the word chosen,
and returns the final points.
"""

RANKS = "23456789TJQKA"


def rank(card):
    return RANKS.index(card[0])


def round_from(seat, seats):
    return [(seat + step) % seats for step in range(seats)]


def deal(cards, dealer, seats):
    hands = [[] for _ in range(seats)]
    for index, card in enumerate(cards):
        hands[(dealer + 1 + index) % seats].append(card)
    return hands


def spades(rules, seats, dealer, decks):
    side = [seat % 2 if rules["partnerships"] else seat for seat in range(seats)]
    scores, bags = dict.fromkeys(side, 0), dict.fromkeys(side, 0)
    for _ in range(rules["max_hands"]):
        hands, order = deal(next(decks), dealer, seats), round_from(dealer + 1, seats)
        bids, blind = {}, set()
        for seat in order if not rules["blind_bid"].endswith("NONE") else ():
            if scores[side[seat]] < max(scores.values()) - 100 and (
                (yield seat, {"blind", "look"}) == "blind"
            ):
                bids[seat] = 6 if rules["blind_bid"].endswith("SIX") else 0
                blind.add(seat)
        for seat in order:
            if seat not in bids:
                most = len(hands[seat]) - sum(n for s, n in bids.items() if side[s] == side[seat])
                bids[seat] = int((yield seat, {str(n) for n in range(most + 1)}))
        won = yield from _spades_tricks(rules, hands, order[0])
        for team in scores:
            members = [seat for seat in order if side[seat] == team]
            nils = [seat for seat in members if bids[seat] == 0 and rules["nil_bonus"]]
            others = [seat for seat in members if seat not in nils]
            over = sum(won[seat] - bids[seat] for seat in others)
            worth = sum(100 if seat in blind else 10 * bids[seat] for seat in others)
            extra = max(over, 0) + sum(won[seat] for seat in nils)
            scores[team] += extra + (worth if over >= 0 else -worth)
            for seat in nils:
                scores[team] += (200 if seat in blind else rules["nil_bonus"]) * (
                    -1 if won[seat] else 1
                )
            bags[team] += extra
            allowed = {"TENTH": 9, "ELEVENTH": 10}.get(rules["bag_penalty"].split("_")[-1], 10**9)
            while bags[team] > allowed:
                scores[team], bags[team] = scores[team] - 100, bags[team] - 10
        *_, second, best = ranking = sorted(scores.values())
        if second < best >= rules["target_score"]:
            break
        if ranking[0] <= rules.get("losing_score", -(10**9)):
            break
        dealer += 1
    return [scores[team] for team in side]


def _spades_tricks(rules, hands, leader):
    won, broken, opening = [0] * len(hands), False, []
    if rules["first_lead"].endswith("CLUBS"):
        leader, opening = ["2C" in hand for hand in hands].index(True), ["2C"]
    while hands[0]:
        trick = {}
        for seat in round_from(leader, len(hands)):
            if trick:
                wanted = [card for card in hands[seat] if card[1] == trick[leader][1]]
            else:
                wanted = opening or [card for card in hands[seat] if broken or card[1] != "S"]
            trick[seat] = yield seat, set(wanted or hands[seat])
            hands[seat].remove(trick[seat])
            broken, opening = broken or trick[seat][1] == "S", []
        led = trick[leader][1]
        leader = max((c[1] == "S", c[1] == led, rank(c), seat) for seat, c in trick.items())[-1]
        won[leader] += 1
    return won


def stortok(rules, seats, dealer, decks):
    points = [0] * seats
    for number in range(rules["deals"]):
        points[(yield from _stortok_deal(rules, seats, dealer + number, next(decks)))] -= 1
    return points


def _beats(rules, high, card, top):
    low = {"C": "S", "S": "C", "D": "H", "H": "D"}[high]
    mine, theirs = ({high: 2, low: 1}.get(each[1], 0) for each in (card, top))
    if mine != theirs:
        return mine > theirs
    return rank(card) > rank(top) and (card[1] == top[1] or not rules["plain_follows_suit"])


def _stortok_deal(rules, seats, dealer, deck):
    hands, (turned, *stock) = deal(deck[: 5 * seats], dealer, seats), deck[5 * seats :]
    pile, played, leading, idle, seat = [turned], set(), False, 0, (dealer + 1) % seats
    while len(holders := [s for s in round_from(seat, seats) if hands[s]]) > 1:
        seat = holders[0]
        hand, following, in_play = hands[seat], seat + 1, len(pile) + sum(map(len, hands))
        beating = [card for card in hand if leading or _beats(rules, turned[1], card, pile[-1])]
        word = yield seat, {*beating, *([] if leading else ["up"])}
        drew = False
        if word == "up":
            card = pile.pop()
            hand += [card] if idle < 50 else []
            leading = not pile or rules["pick_up_ends_trick"]
        else:
            hand.remove(word)
            pile.append(word)
            played.add(seat)
            if stock and (len(hand) < 5 or not rules["draw_only_below_five"]):
                hand.append(stock.pop(0))
                drew = True
            leading = all(s in played for s in holders if hands[s])
            following = seat if leading else following
        if leading:
            played, pile = set(), pile if rules["open_pile"] else []
        set_aside = len(pile) + sum(map(len, hands)) < in_play
        idle = 0 if drew or set_aside or not hand else idle + 1
        seat = following
    return holders[0]
