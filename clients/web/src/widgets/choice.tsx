import type { ComponentChildren } from "preact";

interface Props<T> {
  legend: string;
  values: T[];
  chosen: T;
  onChoose: (value: T) => void;
  draw?: (value: T) => ComponentChildren;
  class?: string;
}

/** Radio buttons that look like a row of keys. */
export function Choice<T extends string | number>(props: Props<T>) {
  const { legend, values, chosen, onChoose, draw = String } = props;
  return (
    <fieldset class={`choice ${props.class ?? ""}`}>
      <legend>{legend}</legend>
      {values.map((value) => (
        <label key={value} class="option">
          <input
            type="radio"
            name={legend}
            checked={value === chosen}
            onChange={() => onChoose(value)}
          />
          {draw(value)}
        </label>
      ))}
    </fieldset>
  );
}
