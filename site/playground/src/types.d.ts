// The shapes of what the page keeps. `builder.py` writes a `Site`.

/** A file that has been opened. */
export type Source = { name: string; text: string; url?: string };

export type Scene = {
  label: string;
  text: string;
  edits: Record<string, string>;
  off: string[];
  line: number;
};
export type Story = { id: string; title: string; show: string; call: string; scenes: Scene[] };
export type Witness = { text: string; code: string; entry: string };

export type Site = {
  off: string[];
  errata: { id: string; reason: string; witness: Witness | null }[];
  examples: Record<string, string>;
  program: string;
  stories: Story[];
};

/** All that the user has chosen. What is left out is as on a first visit. */
export type Work = {
  source?: Source | null;
  edits?: Record<string, string>;
  off?: string[];
  show?: string | null;
  story?: string | null;
  scene?: number;
  code?: string | null;
  isHeld?: boolean;
};

export type Notice = { text: string; action?: { label: string; act: () => void } };

/** Of one section in a draft: where its steps and its errata are. */
export type View = {
  draft: object;
  section: string;
  links: { algorithm: string; step: string; section: string; line: number }[];
  corrections: { erratum: string; section: string; line: number }[];
};
