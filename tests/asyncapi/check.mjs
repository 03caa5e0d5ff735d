// Reads an AsyncAPI document on standard input, and prints the official parser's errors and warnings as JSON.
import { readFileSync } from "node:fs";
import { Parser } from "@asyncapi/parser";

const diagnostics = await new Parser().validate(readFileSync(0, "utf8"));
console.log(JSON.stringify(diagnostics.filter(({ severity }) => severity <= 1).map(({ message, path }) => `${path.join(".")}: ${message}`)));
