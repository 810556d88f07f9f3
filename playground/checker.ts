// The requests of crates/wasm, as promises.

export interface Analysis {
  errors: { from: number; to: number; message: string }[];
  assertions: string[];
  processes: string[];
}

export interface Report {
  status: string;
  page: string;
}

export interface View {
  heading: string;
  components: string[];
  choices: string[];
  ending: string | null;
}

interface Answers {
  analyse: Analysis;
  check: Report;
  probe: View;
}

/** A worker. A new request stops the one before, which is rejected with `Stopped`. */
export class Checker {
  #worker?: Worker;
  #reject?: (reason: Error) => void;

  constructor(readonly onProgress?: (text: string) => void) {}

  ask<Kind extends keyof Answers>(kind: Kind, fields: object): Promise<Answers[Kind]> {
    this.stop();
    const worker = (this.#worker ??= new Worker("worker.js"));
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      worker.onmessage = ({ data }: MessageEvent<{ progress?: string; error?: string; answer: Answers[Kind] }>) => {
        if (data.progress !== undefined) return this.onProgress?.(data.progress);
        this.#reject = undefined;
        return data.error === undefined ? resolve(data.answer) : reject(new Error(data.error));
      };
      worker.postMessage({ kind, ...fields });
    });
  }

  stop(): void {
    if (!this.#reject) return;
    this.#worker?.terminate();
    this.#reject(new Stopped("Stopped."));
    this.#worker = this.#reject = undefined;
  }
}

export class Stopped extends Error {}
