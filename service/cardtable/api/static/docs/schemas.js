// The OpenAPI document, and its schemas as lists of fields.
import { element, fold, prose } from "./dom.js";

export const api = await (await fetch("../openapi.json")).json();

export function resolve(node) {
  if (!node.$ref) return node;
  const [section, name] = node.$ref.split("/").slice(-2);
  return api.components[section][name];
}

export function typeName(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.oneOf) return `(${schema.oneOf.map(typeName).join(" | ")})`;
  if (schema.items) return `${typeName(schema.items)}[]`;
  if (schema.additionalProperties) return `map of ${typeName(schema.additionalProperties)}`;
  if (schema.const) return JSON.stringify(schema.const);
  if (schema.examples) return `${schema.type}, such as ${JSON.stringify(schema.examples[0])}`;
  return schema.format ?? schema.type;
}

export function describe(schema) {
  const { description, properties = {}, required = [] } = resolve(schema);
  const fields = Object.entries(properties).map(([name, value]) =>
    field(name, value, required.includes(name) && "required", value.description),
  );
  return [prose(description), fields];
}

export function field(name, schema, note, description) {
  const item = schema.items ?? schema;
  const named = (item.oneOf ?? [item]).filter((each) => each.$ref);
  return element(
    "div",
    { className: "field" },
    element("code", {}, name),
    element("span", { className: "type" }, typeName(schema)),
    note && element("span", { className: "note" }, note),
    prose(description),
    named.map((each) => fold(typeName(each), () => describe(each))),
  );
}
