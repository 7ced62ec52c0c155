import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  class?: string;
  children: ComponentChildren;
}

/** A button, and the modal dialog that it opens. */
export function DialogButton({ label, class: className, children }: Props) {
  const [open, setOpen] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (open) dialog.current?.showModal();
  }, [open]);
  return (
    <>
      <button type="button" class={className} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <dialog ref={dialog} aria-label={label} closedby="any" onClose={() => setOpen(false)}>
          <form method="dialog">
            <h2>{label}</h2>
            <button type="submit">Close</button>
          </form>
          {children}
        </dialog>
      )}
    </>
  );
}
