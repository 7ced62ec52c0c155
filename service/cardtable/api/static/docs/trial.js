// The form that makes a real call. A new game's id and tokens fill in the other calls' forms.
import { element } from "./dom.js";

const SHARED = ["gameId", "token", "hostToken", "apiKey"];
const CREDENTIALS = {
  token: (value) => ["authorization", `Bearer ${value}`],
  hostToken: (value) => ["authorization", `Bearer ${value}`],
  apiKey: (value) => ["x-api-key", value],
};
const MAX_SHOWN_LENGTH = 200_000;

const pretty = (value) => JSON.stringify(value, null, 2);

export function trial({ verb, path, parameters, security, requestBody, responses, operationId }) {
  // The calls that can answer HOST_ONLY are tried as the host, but resigning is mostly a player's.
  const isHosts = 403 in responses && operationId !== "Resign";
  const schemes = security
    .flatMap(Object.keys)
    .filter((name) => name in CREDENTIALS)
    .map((name) => (name === "token" && isHosts ? "hostToken" : name));
  const inUrl = parameters.filter((each) => each.in !== "header");
  const output = element("pre", { tabIndex: 0 });
  const status = element("output", {});
  const stop = element("button", { type: "button", hidden: true }, "Stop");
  const form = element(
    "form",
    { ariaLabel: `Try ${operationId}` },
    inUrl.map(({ name, required }) => input(name, required)),
    schemes.map((name) => input(name, false)),
    requestBody && bodyEditor(Object.values(requestBody.content["application/json"].examples)),
    element("div", { className: "actions" }, element("button", {}, "Send"), stop, status),
    output,
  );

  let current;
  stop.onclick = () => current.abort();
  form.onsubmit = async (event) => {
    event.preventDefault();
    current?.abort();
    const call = (current = new AbortController());
    const given = Object.fromEntries(new FormData(form));
    status.value = output.textContent = "";
    stop.hidden = false;
    try {
      const response = await fetch(address(path, inUrl, given), {
        method: verb,
        headers: schemes.filter((name) => given[name]).map((name) => CREDENTIALS[name](given[name])),
        body: given.body,
        signal: call.signal,
      });
      status.value = `HTTP ${response.status}`;
      await show(response, output);
    } catch (error) {
      if (!call.signal.aborted) status.value = `The call failed: ${error.message}`;
    }
    if (current === call) stop.hidden = true;
  };
  return form;
}

function input(name, required = false) {
  const box = element("input", { name, required, autocomplete: "off", spellcheck: false });
  box.onchange = () => {
    box.value = box.value.trim();
    if (SHARED.includes(name)) share(name, box.value);
  };
  return element("label", {}, element("span", {}, name), box);
}

function bodyEditor(examples) {
  const body = element("textarea", { name: "body", ariaLabel: "Body", spellcheck: false });
  const choice = element("select", {}, examples.map(({ summary }) => new Option(summary)));
  choice.onchange = () => (body.value = pretty(examples[choice.selectedIndex].value));
  choice.onchange();
  return [element("label", {}, element("span", {}, "Example"), choice), body];
}

function address(path, parameters, given) {
  const filled = path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(given[name]));
  const url = new URL(`..${filled}`, location.href);
  for (const { name, in: place } of parameters) {
    if (place === "query" && given[name]) url.searchParams.set(name, given[name]);
  }
  return url;
}

async function show(response, output) {
  if (response.headers.get("content-type")?.startsWith("application/json")) {
    const answer = await response.json();
    output.textContent = pretty(answer);
    return remember(answer);
  }
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; reader && !(chunk = await reader.read()).done; ) {
    output.textContent = (output.textContent + chunk.value).slice(-MAX_SHOWN_LENGTH);
    output.scrollTop = output.scrollHeight;
  }
}

function remember({ gameId, seats, token, hostToken, inviteCode }) {
  if (token) share("token", token);
  if (!gameId) return;
  share("gameId", gameId);
  share("token", seats.find((seat) => seat.token)?.token ?? "");
  share("hostToken", hostToken);
  const join = document.querySelector("#JoinGame textarea");
  join.value = join.value.replace(/("inviteCode": ")[^"]*/, (_, start) => start + inviteCode);
}

function share(name, value) {
  for (const box of document.querySelectorAll(`input[name=${name}]`)) box.value = value;
}
