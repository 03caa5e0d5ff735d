// Short names for the types that `npm run types` makes from the contract. An `__Output` is a message as it is read.
import type * as grpc from "@grpc/grpc-js";
import type { SystemEngineHandlers } from "../generated/tablestage/engine/v1/SystemEngine.js";

export type { ActionRequest__Output as ActionRequest } from "../generated/tablestage/engine/v1/ActionRequest.js";
export type { Actor__Output as Actor } from "../generated/tablestage/engine/v1/Actor.js";
export type { Item__Output as Item } from "../generated/tablestage/engine/v1/Item.js";
export type { Stage__Output as Stage } from "../generated/tablestage/engine/v1/Stage.js";
export type { Action } from "../generated/tablestage/engine/v1/Action.js";
export type { Character } from "../generated/tablestage/engine/v1/Character.js";
export type { Event } from "../generated/tablestage/engine/v1/Event.js";
export type { Finding } from "../generated/tablestage/engine/v1/Finding.js";
export type { Outcome } from "../generated/tablestage/engine/v1/Outcome.js";
export type { Roll } from "../generated/tablestage/engine/v1/Roll.js";
export type { Status } from "../generated/tablestage/engine/v1/Status.js";

/** A function for each unary call, from its request to its reply. */
export type Engine = {
  [Name in keyof SystemEngineHandlers as string extends Name ? never : Exclude<Name, "StreamEvents">]:
    SystemEngineHandlers[Name] extends grpc.handleUnaryCall<infer Request, infer Reply>
      ? (request: Request) => Reply
      : never;
};

/** Throw it for a request that can't be read. The caller gets INVALID_ARGUMENT. */
export class Unreadable extends Error {}
