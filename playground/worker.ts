// Runs the checker, one request at a time.

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  answer(): void;
}

const compiled = WebAssembly.compileStreaming(fetch("checker.wasm"));

onmessage = async ({ data }: MessageEvent<unknown>): Promise<void> => {
  const bytes = (start: number, length: number): Uint8Array => new Uint8Array(checker.memory.buffer, start >>> 0, length);
  const host = {
    now: (): number => performance.now(),
    send: (start: number, length: number): void => postMessage(JSON.parse(new TextDecoder().decode(bytes(start, length)))),
  };
  let checker: Exports;
  try {
    // An instance never gives memory back, and cannot go on after a trap, so each request has its own.
    checker = (await WebAssembly.instantiate(await compiled, { host })).exports as unknown as Exports;
    const request = new TextEncoder().encode(JSON.stringify(data));
    bytes(checker.reserve(request.length), request.length).set(request);
    checker.answer();
  } catch (cause) {
    postMessage({ error: `This is too large for a browser, so try aeting-check on your computer (${cause}).` });
  }
};
