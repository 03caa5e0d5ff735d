// The microphone, open only while the button is held.

const REASONS = {
  NotAllowedError: "The microphone is blocked. Allow it in this site's settings, or type.",
  NotFoundError: "No microphone was found. Plug one in, or type.",
};

/** Resolves to `{sampleRate, listen(onSamples), close()}`. Throws an Error whose message is fit to show. */
export async function openMicrophone() {
  if (!isSecureContext) throw new Error("A browser offers the microphone only over HTTPS or on localhost. Ask your host for an https link, or type.");
  // It is made during the press itself, or Safari leaves it suspended.
  const context = new AudioContext();
  let stream;
  const release = () => {
    for (const track of stream?.getTracks() ?? []) track.stop();
    context.close();
  };
  try {
    // Side by side, since whatever is said before both are ready is lost. Both settle, so that a failure closes the stream.
    const outcomes = await Promise.allSettled([
      navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } }).then((opened) => (stream = opened)),
      context.audioWorklet.addModule(new URL("capture.js", import.meta.url)),
    ]);
    const failed = outcomes.find(({ status }) => status === "rejected");
    if (failed) throw failed.reason;
    await context.resume();
  } catch (error) {
    release();
    throw new Error(REASONS[error.name] ?? `The microphone can't be used (${error.message}). You can still type.`);
  }
  const node = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  const { promise: drained, resolve } = Promise.withResolvers();
  return {
    sampleRate: context.sampleRate,
    listen(onSamples) {
      node.port.onmessage = ({ data }) => {
        onSamples(data.samples);
        if (data.last) resolve((node.port.onmessage = null));
      };
      context.createMediaStreamSource(stream).connect(node);
    },
    async close() {
      node.port.postMessage("finish");
      if (node.port.onmessage) await drained;
      release();
    },
  };
}
