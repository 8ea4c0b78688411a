/** A prompt with its scores, as a line of Brittle's samples has them. */
interface Sample {
  prompt: string;
  continuations: string[];
  loglikelihoods: number[];
}

/** As `Task` in src/xtask/src/bench/task.rs. */
interface BrittleTask {
  tool: "brittle";
  fragment: string;
  gpu: boolean;
  cores: number | null;
  file: string | null;
}

interface PeerTask {
  tool: "peer";
  model: string;
  gpu: boolean;
  samples: Sample[];
  batches: number[];
}

/** As `Outcome` in the same file. */
interface Outcome {
  scoring: number;
  first: number;
  finished: number;
  samples: Sample[];
  device: string;
  batch?: number;
}

interface GpuCalls {
  dispatches: number;
  submissions: number;
  read_backs: number;
}
