import type { ComponentChildren } from "preact";
import { Suit } from "../cards/suit";
import { prefer, usePreferences } from "../preferences";
import { links } from "../routes";
import { STILL_TRYING } from "../server";
import { useHasLasted } from "./delay";
import { useTitle } from "./hooks";

/** The frame of every screen that is not a table. */
export function Page({ title, children }: { title: string; children: ComponentChildren }) {
  useTitle(title);
  return (
    <div class="page">
      <header>
        <a class="brand" href={links.home}>
          <Suit suit="S" />
          cardtable
        </a>
        <a href="docs/">API reference</a>
      </header>
      <main>
        <h1>{title}</h1>
        {children}
      </main>
    </div>
  );
}

export function Loading({ text = "Finding the table…" }: { text?: string }) {
  return (
    <main class="loading">
      <p role="status">{useHasLasted(true) ? STILL_TRYING : text}</p>
    </main>
  );
}

export function Alert({ text }: { text?: string }) {
  return text ? (
    <p class="alert" role="alert">
      {text}
    </p>
  ) : null;
}

export function NameField() {
  return (
    <label class="field">
      Your name
      <input
        maxLength={64}
        placeholder="Optional"
        value={usePreferences().name}
        onInput={(event) => prefer({ name: event.currentTarget.value })}
      />
    </label>
  );
}
