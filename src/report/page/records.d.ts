// The shapes of the page's data. Each is a struct of `src/records`, where its fields are explained.

type Point = [number, number];

/** A metric's name, and 1 or -1 as higher or lower scores are better. */
interface Metric {
  name: string;
  sign: number;
}

interface Losses {
  sentence_error: number;
  ranking_error: number;
  likelihood: number;
  log_loss: number;
}

interface Iteration {
  number: number;
  decoded_score: number;
  losses: Losses | null;
  unreachable: number;
  taken_back: boolean;
  new_entries: number;
  pool_size: number;
  pool_score: number;
  weight_change: number;
  seconds: number;
}

interface SetScore {
  score: number;
  signature: string;
  sentences: number;
}

interface Summary {
  metric: string;
  optimizer: string;
  seed: number;
  iterations: Iteration[];
  stop_reason: string;
  best_after: number;
  dev: SetScore;
  test: SetScore | null;
  sparse?: { active: number; strongest: [string, number][] };
  mbr?: { scale: number };
  seconds: Record<string, number>;
}

interface LineSearch {
  origin: number[];
  direction: number[];
  steps: Point[];
  end: number;
  step_count: number;
  distance: number;
  before: number;
  after: number;
}

interface ClimbMove {
  direction: number;
  distance: number;
  before: number;
  after: number;
  steps: Point[];
  end: number;
  step_count: number;
}

interface Climb {
  origin: number[];
  sentences: number;
  metric: string;
  sign: number;
  before: number;
  after: number;
  directions: number[][];
  moves: ClimbMove[];
  outcome: { kind: "proposed" } | { kind: "restart"; score: number } | { kind: "discarded" };
}

interface Pair {
  line: number;
  texts: [string, string];
  scores: Point;
  difference: number[];
  sparse: number;
}

interface Pairs {
  count: number;
  fitted: number[];
  sample: Pair[];
}

interface Frame {
  weights: number[];
  score: number;
  parts: Point | null;
  oracle: number | null;
  next: number[] | null;
  climb: Climb | null;
  line_search?: LineSearch;
  pairs: Pairs | null;
}

interface Candidate {
  text: string;
  values: number[];
  score: number;
  since: number;
  sparse: number[];
}

interface PhrasePair {
  span: Point;
  words: string;
  origin?: string;
  omitted?: number[];
}

interface Hypothesis extends PhrasePair {
  parent: number | null;
  score: number;
  outlook: number;
  fate: "best" | "kept" | "recombined" | "pruned";
  rank: number | null;
}

interface Stack {
  kept: number;
  recombined: number;
  pruned: number;
  shown: Hypothesis[];
}

interface Attempt {
  text: string;
  score: number;
  phrases: PhrasePair[];
  pool_size: number;
  stacks: Stack[];
}

interface Sentence {
  line: number;
  is_named: boolean;
  source: string;
  tokens: string[];
  references: string[];
  candidates: Candidate[];
  attempts: Attempt[];
}

interface Recording {
  sign: number;
  beam: number;
  labels: string[];
  frozen: boolean[];
  has_sparse: boolean;
  has_folds: boolean;
  untuned_test_score: number | null;
  frames: Frame[];
  sentences: Sentence[];
}

interface RunData {
  summary: Summary;
  stopped: string;
  variant: string | null;
  recording: Recording;
  left_out: number[];
}

interface MetricHeading {
  name: string;
  higher_is_better: boolean;
}

interface Row {
  name: string;
  outputs: string[];
  scores: { mean: number; interval: Point; p: number | null; runs: number[] }[];
}

interface ComparisonData {
  comparison: { sentences: number; metrics: MetricHeading[]; rows: Row[] };
  set: "dev" | "test" | null;
  /** For each row, whether repeated runs back its comparison with the baseline. */
  compares_methods: boolean[];
  cells: string[][];
  notes: string[];
}
