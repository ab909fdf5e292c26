// Writes src/client/api.ts, from the OpenAPI document on standard input to standard output.
import { json } from "node:stream/consumers";

const SCALARS = { string: "string", integer: "number", number: "number", boolean: "boolean" };
const quote = JSON.stringify;
const document = await json(process.stdin);
const { schemas } = document.components;
const nameOf = (reference) => reference.split("/").at(-1);
const union = (types) => [...new Set(types)].join(" | ");

/** `indent` is null for a type on one line. */
function typeOf(schema, indent = null) {
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.allOf) return schema.allOf.map((part) => `(${typeOf(part)})`).join(" & ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return union(choices.map((choice) => typeOf(choice, indent)));
  if ("const" in schema) return quote(schema.const);
  if (schema.enum) return union(schema.enum.map((value) => quote(value)));
  if (Array.isArray(schema.type)) {
    return union(schema.type.map((type) => typeOf({ ...schema, type }, indent)));
  }
  if (schema.type === "array") return `Array<${typeOf(schema.items ?? {}, indent)}>`;
  if (schema.type === "object") return objectOf(schema, indent);
  return schema.type === "null" ? "null" : (SCALARS[schema.type] ?? "unknown");
}

function objectOf({ properties, required = [], additionalProperties: others }, indent) {
  if (!properties) return `Record<string, ${typeOf(others instanceof Object ? others : {})}>`;
  const inner = indent === null ? null : `${indent}  `;
  const members = Object.entries(properties).map(([name, schema]) => {
    const [key, type] = [/^\w+$/.test(name) ? name : quote(name), typeOf(schema, inner)];
    if (required.includes(name)) return `${key}: ${type}`;
    return `${key}?: ${type === "unknown" ? type : `${type} | undefined`}`;
  });
  if (others) members.push("[member: string]: unknown");
  if (!members.length) return "object";
  if (inner === null) return `{ ${members.join("; ")} }`;
  return `{\n${members.map((member) => `${inner}${member};\n`).join("")}${indent}}`;
}

/** A method takes one object, which holds the path's parameters, the query and the body. */
function methodOf(path, method, operation, shared) {
  const { operationId: name, requestBody } = operation;
  const body = requestBody?.content["application/json"].schema;
  const members = body?.$ref ? schemas[nameOf(body.$ref)] : undefined;
  // What a route takes both in its query and in its body is sent in the body.
  const parameters = [...shared, ...(operation.parameters ?? [])].filter(
    (each) => each.in === "path" || !members?.properties?.[each.name],
  );
  const query = parameters.filter((each) => each.in === "query");

  const isNeeded = (each) => each.required && each.name !== "appId";
  const properties = Object.fromEntries(parameters.map((each) => [each.name, each.schema]));
  const required = parameters.filter(isNeeded).map((each) => each.name);
  const parts = parameters.length || !body ? [objectOf({ properties, required }, "  ")] : [];
  if (body) parts.unshift(members ? typeOf(body) : `{ file: string | ${typeOf(body)} }`);
  const isOptional = !required.length && !(members ?? body)?.required?.length;

  const replies = Object.entries(operation.responses).filter(([status]) => status[0] === "2");
  const content = replies.flatMap(([, reply]) => Object.entries(reply.content ?? {}));
  const reply = union(content.map(([, { schema }]) => typeOf(schema))) || "void";
  const isList = query.some((each) => each.name === "cursor");
  const route = { method: method.toUpperCase(), path };
  if (query.length) {
    const styleOf = (each) => (each.explode === false ? "joined" : "repeated");
    route.query = Object.fromEntries(query.map((each) => [each.name, styleOf(each)]));
  }
  if (body) route.body = members ? "members" : "file";
  if (content.some(([type]) => type === "text/plain")) route.isText = true;

  const input = `input: ${parts.join(" & ")}${isOptional ? " = {}" : ""}`;
  return `
  /** ${operation.summary.replaceAll("*/", "* /")} */
  ${name}(${input}, options?: RequestOptions): ${isList ? "Listing" : "Promise"}<${reply}> {
    return this.${isList ? "list" : "send"}(${quote(route)}, input, options);
  }
`;
}

const byName = (a, b) => (a[0] < b[0] ? -1 : 1);
const types = Object.entries(schemas)
  .sort(byName)
  .map(([name, schema]) => `export type ${name} = ${typeOf(schema, "")};\n`);
const methods = Object.entries(document.paths)
  .sort(byName)
  .flatMap(([path, { parameters = [], ...operations }]) =>
    Object.entries(operations).map(([method, each]) => methodOf(path, method, each, parameters)),
  );

process.stdout.write(`// Generated from the OpenAPI document by \`make typescript-api\`. Do not edit.
import { type Listing, type RequestOptions, Transport } from "./transport.js";

${types.join("\n")}
/** A method for each route of the API. */
export class Client extends Transport {${methods.join("")}}
`);
