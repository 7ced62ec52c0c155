import { useState } from "preact/hooks";

/** The API key as it was typed. It is kept for the next game, but never stored. */
export let apiKey = "";

export function ApiKeyField() {
  const [typed, setTyped] = useState(apiKey);
  return (
    <label class="field">
      API key, which this server needs to start a game
      <input
        type="password"
        required
        autocomplete="off"
        value={typed}
        onInput={({ currentTarget }) => {
          apiKey = currentTarget.value;
          setTyped(apiKey);
        }}
      />
    </label>
  );
}
