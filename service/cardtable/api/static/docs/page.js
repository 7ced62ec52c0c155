// Lays out the reference: a section for each call, with a form to try it.
import { element, fold, prose } from "./dom.js";
import { api, describe, field, resolve, typeName } from "./schemas.js";
import { trial } from "./trial.js";

const calls = Object.entries(api.paths).flatMap(([path, verbs]) =>
  Object.entries(verbs).map(([verb, call]) => ({
    ...call,
    path,
    verb: verb.toUpperCase(),
    parameters: call.parameters.map(resolve),
  })),
);

function introduction() {
  const credentials = Object.values(api.components.securitySchemes).map((scheme) => {
    const name = scheme.name ?? "authorization: Bearer TOKEN";
    return field(name, { type: scheme.in ?? "header" }, "", scheme.description);
  });
  return element(
    "header",
    {},
    element("h1", {}, `${api.info.title} ${api.info.version}`),
    prose(api.info.description),
    prose("To try it, send `NewGame`. Its game id and tokens then fill in the other forms."),
    element("h2", {}, "Credentials"),
    credentials,
  );
}

function section(call) {
  const body = call.requestBody?.content["application/json"].schema;
  const parameters = call.parameters.map((each) =>
    field(each.name, each.schema, `in the ${each.in}`, each.description),
  );
  const reference = element(
    "div",
    {},
    prose(call.description),
    parameters.length > 0 && [element("h4", {}, "Parameters"), parameters],
    body && [element("h4", {}, "Body"), describe(body)],
    element("h4", {}, "Responses"),
    Object.entries(call.responses).map(([code, each]) => response(code, resolve(each))),
  );
  return element(
    "section",
    { id: call.operationId },
    element("h3", {}, call.summary, element("span", { className: "type" }, call.operationId)),
    element("code", { className: "route" }, element("b", {}, call.verb), ` ${call.path}`),
    element("div", { className: "columns" }, reference, trial(call)),
  );
}

function response(code, { description, content = {} }) {
  const [media = {}] = Object.values(content);
  const schema = media.schema ?? media["x-event-data"];
  const repeated = schema && resolve(schema).description === description;
  return fold(`${code} ${schema ? typeName(schema) : "No content"}`, () => [
    !repeated && prose(description),
    schema && describe(schema),
  ]);
}

const [nav, main] = document.querySelectorAll("nav, main");
main.append(introduction());
for (const { name, description } of api.tags) {
  const tagged = calls.filter((call) => call.tags.includes(name));
  const link = (call) => element("a", { href: `#${call.operationId}` }, call.summary);
  nav.append(element("strong", {}, name), ...tagged.map(link));
  main.append(element("h2", {}, name), ...prose(description), ...tagged.map(section));
}
document.getElementById(location.hash.slice(1))?.scrollIntoView();
