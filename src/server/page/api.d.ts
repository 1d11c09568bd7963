// The answers of the API, as far as the page reads them. `../openapi.yaml` explains their fields.

interface Model {
  name: string;
  source: string;
  target: string;
  labels: string[];
  weights: number[];
  frozen: boolean[];
  noisy_channel: number[] | null;
  beam: number;
  distortion_limit: number;
  examples: { source: string; reference: string }[];
  dev_sentences: number;
  learners: string[];
  learner: string;
  metrics: string[];
  metric: string;
  limits: { beam: number; distortion_limit: number; k_best: number; tokens: number; lines: number; bytes: number };
}

interface SpanOptions {
  span: Point;
  count: number;
  best: { words: string; score: number }[];
}

interface Arc {
  from: number;
  to: number;
  span: Point;
  words: string;
  score: number;
  rank: number;
}

interface Lattice {
  node_count: number;
  arc_count: number;
  arcs: Arc[];
}

interface Derivation {
  text: string;
  score: number;
  phrases: PhrasePair[];
  features: Record<string, { value: number; weight: number }>;
}

type Verdict =
  | { verdict: "chosen" | "search_error" | "model_error"; best: Derivation }
  | { verdict: "table_limit"; best: Derivation; cut: PhrasePair[] }
  | { verdict: "distortion_limit"; best: Derivation; limit: number; longest_jump: number }
  | {
      verdict: "unreachable";
      target: string[];
      produced: number;
      unmatched_source: number[];
      unmatched_target: number[];
    };

interface Search {
  tokens: string[];
  options: SpanOptions[];
  stacks: Stack[];
  lattice: Lattice;
  k_best: Derivation[];
  verdict: Verdict | null;
}

interface DevScore {
  score: number;
  metric: Metric;
}

interface Loop {
  learner: string;
  metric: Metric;
  next_step: "decode" | "merge" | "optimise" | null;
  stop_reason: string | null;
  weights: number[];
  pool_size: number;
  frames: Frame[];
  iterations: Iteration[];
  best_after: number | null;
  weights_file: string;
  experiment: string;
}

interface PoolLineSearch {
  climb: Climb;
  weights: number[];
  sentences: { line: number; source: string; candidates: Candidate[] }[];
}

interface Word {
  text: string;
  source: Point[];
  confidence: number | null;
  origin: string;
}

interface Translation {
  translation: string;
  words: Word[];
  omitted: Point[];
}
