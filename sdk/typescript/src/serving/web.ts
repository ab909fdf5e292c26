// Pushes as a fetch handler, and as a listener for Node's http and Express.
import type { IncomingMessage, ServerResponse } from "node:http";
import { type Pushes, Refusal } from "./pushes.js";

export type FetchHandler = (request: Request) => Promise<Response>;
export type NodeHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const ALREADY_READ =
  "something has read the push's body before the handler, which needs its exact bytes for the " +
  "signature. Mount the handler before any body parser, such as express.json().";

export function fetchHandler(pushes: Pushes): FetchHandler {
  return async (request) => {
    const { body, ...head } = await pushes.answer({
      method: request.method,
      header: (name) => request.headers.get(name),
      body() {
        if (request.bodyUsed) throw new Refusal(500, ALREADY_READ);
        return request.body ?? [];
      },
    });
    return new Response(body, head);
  };
}

export function nodeHandler(pushes: Pushes): NodeHandler {
  return async (request, response) => {
    const { status, headers, body } = await pushes.answer({
      method: request.method,
      header: (name) => request.headers[name]?.toString(),
      body() {
        // Where `express.raw()` keeps the bytes, and where hosts that parse every body do.
        const { body, rawBody } = request as { body?: unknown; rawBody?: unknown };
        const kept = [body, rawBody].find(Buffer.isBuffer);
        if (kept) return [kept];
        if (request.readableDidRead) throw new Refusal(500, ALREADY_READ);
        return request.iterator({ destroyOnReturn: false }); // A refusal needs the socket.
      },
    });
    // A middleware with a time limit may have answered already.
    if (!response.headersSent) response.writeHead(status, headers).end(body);
    request.resume();
  };
}
