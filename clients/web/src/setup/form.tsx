import type { GameInfo, ListRulesResponse } from "@cardtable/client";
import { useState } from "preact/hooks";
import { Card } from "../cards/card";
import { GAMES } from "../games";
import { prefer, usePreferences } from "../preferences";
import { links } from "../routes";
import { connect } from "../server";
import { saveTable } from "../storage";
import { Rules as RulesText } from "../table/rules";
import { ApiKeyField, apiKey } from "../widgets/api-key";
import { Choice } from "../widgets/choice";
import { useAction } from "../widgets/hooks";
import { Alert, NameField } from "../widgets/page";
import { capitalised } from "../words";
import { HouseRules } from "./house-rules";
import { Seats } from "./seats";
import { FRIEND, fit, type Rules, type Setup, switchGame, toRequest, YOU } from "./setup";
import { TableOptions } from "./table-options";

export function SetupForm({ catalog }: { catalog: ListRulesResponse }) {
  const games = catalog.games.filter(({ name }) => name in GAMES);
  const preferences = usePreferences();
  const [wishes, setWishes] = useState(preferences.setup);
  const { run, busy, error } = useAction();
  const { game, preset, setup } = fit(games, wishes);
  const change = (changes: Partial<Setup>) => setWishes({ ...setup, ...changes });

  async function create() {
    const created = await connect({ apiKey }).newGame(toRequest(setup, preferences.name.trim()));
    const { gameId, hostToken, inviteCode } = created;
    const own = created.seats.find(({ token }) => token);
    const watchToken = created.watchToken || undefined;
    const table = { gameId, hostToken, inviteCode, watchToken, ...own };
    saveTable(table);
    prefer({ setup });
    location.hash = links.live(table);
  }

  return (
    <form
      class="setup"
      onSubmit={(event) => {
        event.preventDefault();
        run(create);
      }}
    >
      <Choice
        class="games"
        legend="Game"
        values={games.map(({ name }) => name)}
        chosen={game.name}
        onChoose={(name) => change(switchGame(setup, name))}
        draw={(name) => <Tile game={games.find((other) => other.name === name) ?? game} />}
      />
      <div class="panel">
        <Choice
          class="presets"
          legend="Rules"
          values={game.presets.map(({ name }) => name)}
          chosen={preset.name}
          onChoose={(name) => change({ preset: name })}
          draw={capitalised}
        />
        <small>{preset.description}</small>
        <RulesText title="How to play" text={preset.rulesText} />
        <HouseRules
          setup={setup}
          options={game.options}
          preset={Reflect.get(preset, game.name) as Rules}
          change={change}
        />
        <TableOptions setup={setup} change={change} />
      </div>
      <div class="panel">
        <Seats setup={setup} bots={game.bots} counts={preset.seatCounts} change={change} />
        {setup.seats.includes(YOU) && <NameField />}
        {catalog.apiKeyRequired && <ApiKeyField />}
      </div>
      <div class="start">
        <Alert text={error && withLabels(error, game)} />
        <button type="submit" class="primary" disabled={busy}>
          {setup.seats.includes(FRIEND) ? "Open the table" : "Deal"}
        </button>
      </div>
    </form>
  );
}

/** The server speaks of fields, values and seats from 0, where a player sees labels and switches. */
function withLabels(message: string, { options }: GameInfo): string {
  const named = [...options, ...options.flatMap(({ choices }) => choices)];
  const labelled = (word: string) => {
    const title = named.find(({ name }) => name === word)?.title;
    return title ? `“${title}”` : word;
  };
  return message
    .replace(/\b([Ss])et ([\w ]+) to false/g, (_, initial, rule) => {
      return `${initial === "S" ? "Turn" : "turn"} off ${labelled(rule)}`;
    })
    .replace(/\b([a-z]+[A-Z.]|[A-Z]+_)\w+/g, labelled)
    .replace(/Seats \d and \d/, (seats) => seats.replace(/\d/g, (seat) => `${Number(seat) + 1}`));
}

function Tile({ game }: { game: GameInfo }) {
  return (
    <>
      <span class="emblem" aria-hidden="true">
        {GAMES[game.name]?.emblem.map((card) => (
          <Card key={card} card={card} />
        ))}
      </span>
      <b>{game.title}</b>
      <small>{game.description}</small>
    </>
  );
}
