/** Getting the attention of a player who is looking at something else. */

import { useEffect } from "preact/hooks";
import { preferences } from "./preferences";
import { useTitle } from "./widgets/hooks";

const CHIME_HZ = [660, 880];
const NOTE_SECONDS = 0.18;

let audio: AudioContext | undefined;

/** Browsers allow sound only to a page that has been touched, so call this on each touch or key. */
export function allowSound(): void {
  if (!preferences().sound) return;
  audio ??= new AudioContext();
  audio.resume();
}

function chime(): void {
  // A page that was reloaded and never touched may still be allowed, if its site often is.
  allowSound();
  if (audio?.state !== "running") return;
  for (const [index, frequency] of CHIME_HZ.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.25, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 3 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 3 * NOTE_SECONDS);
  }
}

/** Pages served over plain HTTP may not notify, and phones allow it only to installed apps. */
export const canNotify = () =>
  isSecureContext && "Notification" in window && !matchMedia("(pointer: coarse)").matches;

function notify(title: string, body: string): Notification | undefined {
  if (!canNotify() || Notification.permission !== "granted") return undefined;
  const notification = new Notification(title, { body, silent: true });
  notification.onclick = () => window.focus();
  return notification;
}

/**
 * Puts the news in the tab's title. If the tab is out of sight it also chimes or notifies, once
 * for each occasion.
 */
export function useAlert(title: string, news: string | undefined, occasion: unknown): void {
  useTitle(news ? `${news} · ${title}` : title);
  useEffect(() => {
    if (!news || (!document.hidden && document.hasFocus())) return;
    const { sound, notifications } = preferences();
    if (sound) chime();
    const notification = notifications ? notify(news, title) : undefined;
    return () => notification?.close();
  }, [news, occasion]);
}
