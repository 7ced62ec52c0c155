import { duration } from "../table/rules";
import { Select, Switch } from "../widgets/fields";
import { INCREMENT_SECONDS, type Setup } from "./setup";

const limits = (...seconds: number[]) => [
  { name: "0", title: "No limit" },
  ...seconds.map((limit) => ({ name: String(limit), title: duration(limit) })),
];

interface Props {
  setup: Setup;
  change: (changes: Partial<Setup>) => void;
}

export function TableOptions({ setup, change }: Props) {
  const { turnSeconds, bankSeconds, forfeit, hints, isPrivate } = setup;
  return (
    <>
      <div class="fields">
        <Select
          label="Time for a move"
          choices={limits(15, 30, 120, 86_400)}
          chosen={String(turnSeconds)}
          set={(seconds) => change({ turnSeconds: Number(seconds) })}
        />
        <Select
          label="Time bank"
          choices={limits(180, 600, 1800)}
          chosen={String(bankSeconds)}
          set={(seconds) => change({ bankSeconds: Number(seconds) })}
        />
      </div>
      {bankSeconds > 0 && (
        <small>
          Each player has this for the whole game. A move adds {duration(INCREMENT_SECONDS)}.
        </small>
      )}
      {turnSeconds + bankSeconds > 0 && (
        <Switch
          label="Running out loses the game"
          isOn={forfeit}
          set={(forfeit) => change({ forfeit })}
        />
      )}
      <Switch label="Allow hints" isOn={hints} set={(hints) => change({ hints })} />
      <Switch
        label="Private: watching needs my link"
        isOn={isPrivate}
        set={(isPrivate) => change({ isPrivate })}
      />
    </>
  );
}
