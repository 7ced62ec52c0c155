import type { GameInfo } from "@cardtable/client";
import { Choice } from "../widgets/choice";
import { capitalised } from "../words";
import { FRIEND, type Setup, YOU } from "./setup";

interface Props {
  setup: Setup;
  /** Weakest first, as the server lists them. */
  bots: GameInfo["bots"];
  counts: number[];
  change: (changes: Partial<Setup>) => void;
}

export function Seats({ setup: { seats }, bots, counts, change }: Props) {
  return (
    <>
      <Choice
        legend="Players"
        values={counts}
        chosen={seats.length}
        onChoose={(length) => change({ seats: Array.from({ length }, (_, at) => seats[at] ?? "") })}
      />
      <div class="fields">
        {seats.map((sitter, seat) => (
          <label key={seat} class="field">
            Seat {seat + 1}
            <select
              value={sitter}
              onChange={(event) => change({ seats: seats.with(seat, event.currentTarget.value) })}
            >
              {seat === 0 ? (
                <option value={YOU}>You</option>
              ) : (
                <option value={FRIEND}>A friend</option>
              )}
              {bots.map(({ name }) => (
                <option key={name} value={name}>
                  {capitalised(name)} bot
                </option>
              ))}
            </select>
          </label>
        ))}
      </div>
      <details>
        <summary>The bots, weakest first</summary>
        <ol>
          {bots.map(({ name, description }) => (
            <li key={name}>
              <b>{capitalised(name)}.</b> {description}
            </li>
          ))}
        </ol>
      </details>
    </>
  );
}
