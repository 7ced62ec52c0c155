"""Time banks under any order of events, against a simple model. Time is the test's to set."""

import random

import pytest

from cardtable.engine.moves import legal_moves
from cardtable.store.due import with_outage
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from tests.service.staged import call, staged_tables

SEATS, BANK, INCREMENT, BOT_DELAY, SHORTEST_TURN = 3, 20_000, 2000, 5000, 100


class Model:
    """A seat's bank is what it had when its turn began, less the playable time since."""

    def __init__(self, cap):
        self.cap, self.is_owed_a_turn = cap, False
        self.at_turn_start, self.used, self.turn = [BANK] * SEATS, 0, 0
        self.is_paused, self.away, self.bots = False, set(), set()

    @property
    def banks(self):
        banks = self.at_turn_start.copy()
        banks[self.turn] = max(banks[self.turn] - self.used, 0)
        return banks

    @property
    def allowed(self):
        bank = max(self.at_turn_start[self.turn], SHORTEST_TURN)
        return min(bank, self.cap or bank)

    @property
    def is_running(self):
        is_deserted = self.away and len(self.away | self.bots) == SEATS
        return not (self.is_paused or is_deserted or self.turn in self.bots)

    def wait(self, milliseconds):
        if self.is_running:
            self.used = min(self.used + milliseconds, self.allowed)

    def outage(self):
        self.is_owed_a_turn |= bool(self.cap) and self.is_running

    def change(self):
        """The first change after an outage starts the turn again. The bank gets nothing back."""
        if self.is_owed_a_turn:
            self.end_turn(0, self.turn)

    def end_turn(self, increment, next_turn):
        self.at_turn_start = self.banks
        self.at_turn_start[self.turn] += increment
        self.used, self.turn, self.is_owed_a_turn = 0, next_turn, False

    def replace(self, seat, is_bot):
        self.change()
        if seat == self.turn:
            self.end_turn(0 if is_bot else self.used, seat)
        self.away.discard(seat)
        (self.bots.add if is_bot else self.bots.discard)(seat)


class Scene:
    def __init__(self, tables, store, chance, cap):
        self.tables, self.store, self.chance, self.model = tables, store, chance, Model(cap)
        self.game_id, self.timeouts = "", 0

    async def call(self, name, token, **fields):
        return await call(self.tables, name, token, game_id=self.game_id, **fields)

    async def view(self, token=None):
        return (await self.call("GetView", token)).view

    async def create(self):
        clock = {"bank": {"seconds": BANK // 1000}, "increment": {"seconds": INCREMENT // 1000}}
        clock["turn"] = {"seconds": self.model.cap // 1000}
        table = {"seats": [{}] * SEATS, "clock": clock, "bot_delay": {"seconds": BOT_DELAY // 1000}}
        game = await call(self.tables, "NewGame", None, spades={}, seed="banks", **table)
        self.game_id, self.host = game.game_id, game.host_token
        self.tokens = [seat.token for seat in game.seats]

    async def wait(self):
        milliseconds = self.chance.choice([1, 250, 3000, 20_000])
        self.store.time += milliseconds
        self.model.wait(milliseconds)

    async def outage(self):
        """Nobody is told of it. The next change has to ask."""
        start = self.store.time
        self.store.time += self.chance.choice([2001, 90_000])
        self.store.outages = with_outage(self.store.outages, start, self.store.time)
        self.model.outage()

    async def move(self):
        model, seat = self.model, self.model.turn
        if not (model.is_paused or seat in model.bots | model.away):
            move = legal_moves((await self.view(self.tokens[seat])).legal)[0]
            action = {"tricks": move.tricks} if move.HasField("tricks") else {"card": move.card}
            made = await self.call("Play" if move.card else "Bid", self.tokens[seat], **action)
            model.end_turn(INCREMENT, made.view.turn)

    async def pause(self):
        if (self.chance.random() < 0.3) != self.model.is_paused:
            self.model.change()
            self.model.is_paused ^= True
        await self.call("PauseGame", self.host, paused=self.model.is_paused)

    async def step_away(self):
        seat = self.chance.randrange(SEATS)
        if seat not in self.model.bots:
            self.model.change()
            self.model.away ^= {seat}
            await self.call("SetAway", self.tokens[seat], away=seat in self.model.away)

    async def replace(self):
        seat, is_bot = self.chance.randrange(SEATS), self.chance.random() < 0.3
        who = {"bot": "random"} if is_bot else {"new_token": True}
        player_id = str(self.chance.random())
        made = await self.call("ReplaceSeat", self.host, seat=seat, player_id=player_id, **who)
        self.tokens[seat] = made.token
        self.model.replace(seat, is_bot)

    async def renew_token(self):
        seat = self.chance.randrange(SEATS)
        if seat not in self.model.bots:
            self.model.change()
            renewed = await self.call("ReplaceSeat", self.tokens[seat], seat=seat, new_token=True)
            self.tokens[seat] = renewed.token

    async def run_what_is_due(self):
        model, before = self.model, await self.view()
        is_out_of_time = model.is_running and model.used == model.allowed
        claim = await self.store.claim(0, 0, 0)
        # Or on a slow machine the timeout would be put back, to wait for the roll call.
        assert await self.tables.roll_call.wait_for(claim.now, 60)
        await self.tables.due_turns.take_turn(self.game_id, claim, False)
        page = await self.call("ListUpdates", None, after=before.etag)
        events = [event for update in page.updates for event in update.events]
        cause = events[0].cause if events and not events[0].HasField("clock_restarted") else None
        if events and not cause:
            model.change()
            assert model.used < model.allowed
        elif cause == CAUSE_CLOCK:
            assert is_out_of_time
            assert not model.is_owed_a_turn
            self.timeouts += 1
        elif is_out_of_time and model.turn not in model.away:
            assert self.store.time - self.store.outages[-1].end < 2000
        if cause:
            turn = page.updates[-1].view.turn
            model.end_turn(0 if cause == CAUSE_HOUSE_BOT else INCREMENT, turn)

    async def check(self):
        await self.tables.repository.claim(int(self.game_id[:2], 16), 0, 0)
        view, model = await self.view(), self.model
        assert [player.time_left.ToMilliseconds() for player in view.players] == model.banks
        has_deadline = model.is_running and model.turn not in model.away
        assert view.HasField("deadline") == has_deadline
        if has_deadline and model.used < model.allowed:
            assert view.deadline.ToMilliseconds() == self.store.time + model.allowed - model.used


@pytest.mark.parametrize("cap", [0, 8000])
async def test_banks_agree_with_the_time_that_each_seat_has_used(cap):
    timeouts = 0
    async with staged_tables() as (tables, store):
        for seed in range(15):
            scene = Scene(tables, store, chance := random.Random(seed), cap)
            await scene.create()
            controls = [scene.pause, scene.step_away, scene.replace, scene.renew_token]
            steps = [
                *controls,
                scene.outage,
                *[scene.wait] * 4,
                *[scene.move, scene.run_what_is_due] * 2,
            ]
            for step in chance.choices(steps, k=80):
                await step()
                # A check polls the shard, so after an outage it is mostly left to the next step.
                if step != scene.outage or chance.random() < 0.3:
                    await scene.check()
            timeouts += scene.timeouts
    assert timeouts > 5
