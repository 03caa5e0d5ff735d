// Runs on the audio thread. Posts the microphone as 16-bit samples, a quarter of a second at a time.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    #held = [];

    constructor() {
      super();
      this.port.onmessage = () => this.#post(true);
    }

    process([[channel = []]]) {
      for (const sample of channel) this.#held.push(Math.max(-1, Math.min(1, sample)) * 32767);
      if (this.#held.length >= sampleRate / 4) this.#post(false);
      return true;
    }

    #post(last) {
      this.port.postMessage({ samples: Int16Array.from(this.#held.splice(0)), last });
    }
  },
);
