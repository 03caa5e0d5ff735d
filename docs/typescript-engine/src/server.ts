// Serves the engine over gRPC, and sees to the key and the stream of events. Nothing here is about the game.
// Usage: node build/src/server.js [ADDRESS]
import { createHash, timingSafeEqual } from "node:crypto";
import { fileURLToPath } from "node:url";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "../generated/system_engine.js";
import { type Event, type Outcome, Unreadable } from "./contract.js";
import { engine } from "./engine.js";

const MOST_LISTENERS = 8;
const key = process.env.TABLESTAGE_ENGINE_KEY;
const listeners = new Set<grpc.ServerWritableStream<unknown, Event>>();
const wrongKey = { code: grpc.status.UNAUTHENTICATED, details: "That is not this engine's key." };

function admitted(metadata: grpc.Metadata): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return !key || timingSafeEqual(digest(String(metadata.get("authorization")[0])), digest(`Bearer ${key}`));
}

function answering(method: (request: never) => object): grpc.handleUnaryCall<never, object> {
  return (call, respond) => {
    if (!admitted(call.metadata)) return respond(wrongKey);
    let reply: object;
    try {
      reply = method(call.request);
    } catch (error) {
      if (error instanceof Unreadable) return respond({ code: grpc.status.INVALID_ARGUMENT, details: error.message });
      console.error(error);
      return respond({ code: grpc.status.INTERNAL, details: "The engine failed. Its log says why." });
    }
    for (const listener of listeners) {
      // A listener that doesn't read misses events, so that they can't pile up here.
      if (!listener.writableNeedDrain) for (const event of (reply as Outcome).events ?? []) listener.write(event);
    }
    respond(null, reply);
  };
}

function streamEvents(call: grpc.ServerWritableStream<unknown, Event>): void {
  if (!admitted(call.metadata)) {
    call.emit("error", wrongKey);
  } else if (listeners.size >= MOST_LISTENERS) {
    call.emit("error", { code: grpc.status.RESOURCE_EXHAUSTED, details: `${MOST_LISTENERS} listeners are the most.` });
  } else {
    listeners.add(call);
    call.on("cancelled", () => listeners.delete(call));
    call.sendMetadata(new grpc.Metadata());
  }
}

// The same options as `npm run types`. A draw is below 2^48, so a Number holds it exactly.
const contract = fileURLToPath(new URL("../../system_engine.proto", import.meta.url));
const definition = loadSync(contract, { longs: Number, enums: String, defaults: true, oneofs: true });
const { SystemEngine } = (grpc.loadPackageDefinition(definition) as unknown as ProtoGrpcType).tablestage.engine.v1;

const server = new grpc.Server();
const unary = Object.entries(engine).map(([name, method]) => [name, answering(method)]);
server.addService(SystemEngine.service, { ...Object.fromEntries(unary), StreamEvents: streamEvents });

const address = process.argv[2] ?? "127.0.0.1:50051";
server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) {
    console.error(`The rules engine can't listen on ${address}. Choose another port.`);
    process.exit(1);
  }
  console.log(`grpc://${address.replace(/:\d+$/, "")}:${port}`);
});
