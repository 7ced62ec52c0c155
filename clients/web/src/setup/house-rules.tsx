import { GAMES } from "../games";
import type { RuleOption } from "../games/game";
import type { Rules, Setup } from "./setup";

const CLOCKS = {
  0: "No limit",
  15: "15 seconds",
  30: "30 seconds",
  120: "2 minutes",
  86400: "A day",
};

interface Props {
  setup: Setup;
  /** The preset's values. */
  usual: Rules;
  change: (changes: Partial<Setup>) => void;
}

export function HouseRules({ setup, usual, change }: Props) {
  const { rules, turnSeconds, forfeit } = setup;
  const changed = Object.entries(rules).filter(([field, value]) => value !== usual[field]).length;
  return (
    <>
      <details>
        <summary>House rules{changed > 0 && ` (${changed} changed)`}</summary>
        <div class="fields">
          {GAMES[setup.game]?.options.map((option) => (
            <Field
              key={option.field}
              option={option}
              value={(option.field in rules ? rules : usual)[option.field]}
              usual={usual[option.field]}
              set={(value) => change({ rules: { ...rules, [option.field]: value } })}
            />
          ))}
        </div>
      </details>
      <div class="fields">
        <Field
          option={{ field: "turn", label: "Time for a move", kind: "choice", choices: CLOCKS }}
          value={String(turnSeconds)}
          set={(seconds) => change({ turnSeconds: Number(seconds) })}
        />
        {turnSeconds > 0 && (
          <Field
            option={{ field: "forfeit", label: "Running out loses the game", kind: "switch" }}
            value={forfeit}
            set={() => change({ forfeit: !forfeit })}
          />
        )}
      </div>
    </>
  );
}

interface FieldProps {
  option: RuleOption;
  value: Rules[string];
  usual?: Rules[string];
  set: (value: Rules[string]) => void;
}

function Field({ option, value, usual, set }: FieldProps) {
  if (option.kind === "switch") {
    return (
      <label class="switch">
        <input type="checkbox" checked={value === true} onChange={() => set(!value)} />
        {option.label}
      </label>
    );
  }
  if (option.kind === "number") {
    return (
      <label class="field">
        {option.label}
        <input
          type="number"
          min={option.min}
          max={option.max}
          placeholder={String(usual ?? "None")}
          value={String(value ?? "")}
          onInput={({ currentTarget: input }) => set(input.value ? input.valueAsNumber : undefined)}
          onInvalid={({ currentTarget }) =>
            currentTarget.closest("details")?.setAttribute("open", "")
          }
        />
      </label>
    );
  }
  return (
    <label class="field">
      {option.label}
      <select value={String(value)} onChange={(event) => set(event.currentTarget.value)}>
        {Object.entries(option.choices).map(([choice, label]) => (
          <option key={choice} value={choice}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}
