import { useRef, useState } from "preact/hooks";
import { absolute } from "../routes";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

export function LoopbackWarning() {
  if (!LOOPBACK.test(location.hostname)) return null;
  return (
    <small>
      This address works on this computer only. For others, start the server with --host 0.0.0.0 and
      open the table at this computer’s network address.
    </small>
  );
}

export function ShareLink({ label, link }: { label: string; link: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(absolute(link));
      setCopied(true);
    } catch {
      // Pages served over plain HTTP have no clipboard API.
      setCopied(document.execCommand("copy"));
    }
  }

  return (
    <div class="share">
      <label class="field">
        {label}
        <input ref={input} readOnly value={absolute(link)} />
      </label>
      <button type="button" aria-live="polite" onClick={copy}>
        {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
