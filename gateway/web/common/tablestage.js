// A player's end of the protocol, for a browser or any runtime with fetch and WebSocket. See docs/protocol.md.

const FINAL = ["bad_token", "kicked", "too_many_connections", "table_unavailable"];
const ACKNOWLEDGE_MS = 10000;

/** Calls the host's HTTP API. Throws an Error whose message is fit to show. */
export async function call(site, path, { key, body, method = body === undefined ? "GET" : "POST" } = {}) {
  const headers = { ...(key && { Authorization: `Bearer ${key}` }), ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(new URL(path, site), { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The host doesn't answer.");
  });
  const text = await response.text();
  const answer = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  if (!response.ok) throw new Error(answer?.detail ?? `The host answered with HTTP ${response.status}.`);
  return answer;
}

/** Resolves to `{key, table}`, or to `{redirect}` for a provider that signs in on its own page. */
export async function signIn(site, provider, credentials, key) {
  const answer = await call(site, `api/sign-in/${provider}`, { key, body: credentials });
  return { ...answer, key: answer.key ?? key };
}

/**
 * One seat at one table. It resumes a dropped connection, sends again what wasn't acknowledged, and dispatches
 * "frame" once for each message and "status" ("open", "lost" or "closed"), each in `event.detail`.
 * The status "restored" comes before "open" when the world has been put back: what is on screen may not have happened.
 */
export class Table extends EventTarget {
  #address;
  #socket;
  #sequence = null;
  #token = null;
  #unacknowledged = new Map();
  #failures = 0;
  #timer;
  #closed = false;

  constructor(site, { key, table, view = false, reveal = false, map = false }) {
    super();
    this.#address = new URL("ws", site);
    this.#address.protocol = this.#address.protocol.replace("http", "ws");
    this.#address.search = new URLSearchParams({ token: key, table, view, reveal, map });
    this.reconnect();
  }

  /** Sends a line, and returns the id that its `turn.closed` will carry. */
  send(text, { voice = false } = {}) {
    const answers = !text.trimStart().startsWith("/");
    const token = answers ? this.#token : null;
    if (answers) this.#token = null;
    return this.#sendSurely("narrative.player_input", { text, token, voice });
  }

  /** Starts a recording, or returns null if there is no connection. `add` takes an Int16Array of mono samples. */
  record(sample_rate, language = null) {
    const recording = newId();
    let chunks = 0;
    const add = (samples) => {
      const bytes = Array.from(new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength), (byte) => String.fromCharCode(byte));
      this.post("audio.chunk", { recording, index: chunks++, data: btoa(bytes.join("")) });
    };
    const end = (correct_first = null) => this.post("audio.end", { recording, chunks, token: this.#token, correct_first });
    const cancel = () => this.post("audio.cancel", { recording });
    return this.post("audio.start", { recording, sample_rate, language }) ? { id: recording, add, end, cancel } : null;
  }

  /** Moves the player's token to a square of `map.grid`. It is acknowledged and closed as a line is. */
  move(x, y, { dash = false } = {}) {
    return this.#sendSurely("token.move_request", { x, y, dash });
  }

  flag(topic = null, turn = null) {
    this.#sendSurely("safety.flag", { topic, turn });
  }

  /** Sends any other message. Returns false, and drops it, if there is no connection. */
  post(type, payload) {
    return this.#write(frameOf(type, payload));
  }

  /** Call this when a device wakes: its old socket may be dead without knowing it. */
  reconnect() {
    if (this.#closed) return;
    this.#drop();
    if (this.#sequence !== null) this.#address.searchParams.set("after", this.#sequence);
    this.#socket = new WebSocket(this.#address);
    this.#socket.onmessage = (message) => this.#receive(JSON.parse(message.data));
    this.#socket.onopen = () => {
      for (const frame of this.#unacknowledged.values()) this.#write(frame);
      this.#watch();
    };
    this.#socket.onclose = () => {
      this.#drop();
      this.#timer = setTimeout(() => this.reconnect(), Math.min(8000, 250 * 2 ** this.#failures++) * (0.5 + Math.random() / 2));
      this.#tell("status", "lost");
    };
  }

  close() {
    this.#closed = true;
    this.#drop();
    this.#tell("status", "closed");
  }

  #drop() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #sendSurely(type, payload) {
    const frame = frameOf(type, payload);
    this.#unacknowledged.set(frame.message_id, frame);
    if (this.#write(frame)) this.#watch();
    return frame.message_id;
  }

  #write(frame) {
    const open = this.#socket?.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(JSON.stringify(frame));
    return open;
  }

  #watch() {
    clearTimeout(this.#timer);
    if (this.#unacknowledged.size) this.#timer = setTimeout(() => this.reconnect(), ACKNOWLEDGE_MS);
  }

  #receive(frame) {
    const { type, payload, sequence } = frame;
    if (sequence !== null && sequence <= this.#sequence) return;
    this.#sequence = sequence ?? this.#sequence;
    if (this.#unacknowledged.delete(payload.input_id)) this.#watch();
    // A question may have been answered on another device.
    const answered = type === "turn.accepted" && !payload.repeat && !payload.text.trimStart().startsWith("/");
    if (answered || type === "narrative.question" || type === "safety.interrupted") this.#token = payload.token ?? null;
    if (type === "system.welcome") {
      this.#failures = 0;
      this.#token = payload.question_token;
      if (payload.character || payload.role === "spectator") {
        this.#sequence ??= payload.recap || payload.role === "spectator" ? payload.sequence : 0;
        // The world was put back from a backup while this page waited, and the numbering went back with it.
        if (payload.sequence < this.#sequence) {
          this.#sequence = payload.sequence;
          this.#tell("status", "restored");
        }
      }
      this.#tell("status", "open");
    }
    this.#tell("frame", frame);
    if (type === "system.error" && FINAL.includes(payload.code)) this.close();
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

// crypto.randomUUID needs a secure context, which a host on a home network isn't.
function newId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function frameOf(type, payload) {
  return { protocol_version: 1, message_id: newId(), timestamp: new Date().toISOString(), type, payload };
}
