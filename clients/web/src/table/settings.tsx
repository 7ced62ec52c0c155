import { useState } from "preact/hooks";
import { canNotify } from "../alerts";
import { PACES, prefer, usePreferences } from "../preferences";
import { Choice } from "../widgets/choice";
import { Switch } from "../widgets/fields";
import { Alert } from "../widgets/page";

/** The menu's choices that hold for every table in this browser. */
export function Settings() {
  const { pace, fourColours, sound, notifications } = usePreferences();
  const [isBlocked, setBlocked] = useState(false);

  async function setNotifications(isWanted: boolean) {
    const isAllowed = isWanted && (await Notification.requestPermission()) === "granted";
    setBlocked(isWanted && !isAllowed);
    prefer({ notifications: isAllowed });
  }

  return (
    <>
      <Choice
        legend="Pace"
        values={Object.keys(PACES) as (keyof typeof PACES)[]}
        chosen={pace}
        onChoose={(chosen) => prefer({ pace: chosen })}
      />
      <Switch
        label="A colour for each suit"
        isOn={fourColours}
        set={(fourColours) => prefer({ fourColours })}
      />
      <Switch label="A sound on my turn" isOn={sound} set={(sound) => prefer({ sound })} />
      {canNotify() && (
        <Switch label="A notification on my turn" isOn={notifications} set={setNotifications} />
      )}
      <small>You are alerted only while you are in another tab or window.</small>
      {isBlocked && <Alert text="Your browser blocks this site’s notifications." />}
    </>
  );
}
