import type { ComponentProps } from "preact";

type Props = ComponentProps<"button"> & { onPress: () => void };

/**
 * A button that takes a double click, or a key held down, for one press. The second half could
 * otherwise land on whatever the first has put under the pointer.
 */
export function Button({ onPress, ...rest }: Props) {
  return (
    <button
      type="button"
      {...rest}
      onClick={(event) => event.detail <= 1 && onPress()}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    />
  );
}
