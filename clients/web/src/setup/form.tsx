import type { GameInfo, ListRulesResponse } from "@cardtable/client";
import { useState } from "preact/hooks";
import { Card } from "../cards/card";
import { GAMES } from "../games";
import { prefer, usePreferences } from "../preferences";
import { links } from "../routes";
import { connect } from "../server";
import { saveTable } from "../storage";
import { Choice } from "../widgets/choice";
import { useAction } from "../widgets/hooks";
import { Alert, NameField } from "../widgets/page";
import { capitalised } from "../words";
import { HouseRules } from "./house-rules";
import { Seats } from "./seats";
import { FRIEND, fit, type Rules, type Setup, toRequest, YOU } from "./setup";

// Kept for the next game, but never stored.
let lastApiKey = "";

export function SetupForm({ catalog }: { catalog: ListRulesResponse }) {
  const games = catalog.games.filter(({ name }) => name in GAMES);
  const preferences = usePreferences();
  const [wishes, setWishes] = useState(preferences.setup);
  const [apiKey, setApiKey] = useState(lastApiKey);
  const { run, busy, error } = useAction();
  const { game, preset, setup } = fit(games, wishes);
  const change = (changes: Partial<Setup>) => setWishes({ ...setup, ...changes });

  async function create() {
    const created = await connect(apiKey).newGame(toRequest(setup, preferences.name.trim()));
    const { gameId, hostToken, inviteCode } = created;
    const table = { gameId, hostToken, inviteCode, ...created.seats.find(({ token }) => token) };
    lastApiKey = apiKey;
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
        onChoose={(name) => change({ game: name, preset: "", rules: {} })}
        draw={(name) => <Tile game={games.find((other) => other.name === name) ?? game} />}
      />
      <div class="panel">
        <Choice
          legend="Rules"
          values={game.presets.map(({ name }) => name)}
          chosen={preset.name}
          onChoose={(name) => change({ preset: name, rules: {} })}
          draw={capitalised}
        />
        <small>{preset.description}</small>
        <HouseRules setup={setup} usual={Reflect.get(preset, game.name) as Rules} change={change} />
      </div>
      <div class="panel">
        <Seats setup={setup} bots={game.bots} counts={preset.seatCounts} change={change} />
        {setup.seats.includes(YOU) && <NameField />}
        {catalog.apiKeyRequired && (
          <label class="field">
            API key, which this server needs to start a game
            <input
              type="password"
              required
              autocomplete="off"
              value={apiKey}
              onInput={(event) => setApiKey(event.currentTarget.value)}
            />
          </label>
        )}
      </div>
      <div class="start">
        <Alert text={error && withLabels(error, game.name)} />
        <button type="submit" class="primary" disabled={busy}>
          {setup.seats.includes(FRIEND) ? "Open the table" : "Deal"}
        </button>
      </div>
    </form>
  );
}

/** The server speaks of fields and their values, where a player sees labels and switches. */
function withLabels(message: string, game: string): string {
  const labelled = (word: string) => {
    const isNamed = (field: string) => field.toLowerCase() === word.replaceAll("_", "");
    const option = GAMES[game]?.options.find(({ field }) => isNamed(field));
    return option ? `“${option.label}”` : word;
  };
  return message
    .replace(/\b([Ss])et ([\w ]+) to false/g, (_, initial, rule) => {
      return `${initial === "S" ? "Turn" : "turn"} off ${labelled(rule)}`;
    })
    .replace(/\w+_\w+/g, labelled);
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
