// What the Rules page can edit. An example only adds protection, and sets no list that would replace a preset's.

const LAYERS = " These are the file's own lines. They override defaults and presets. SLUICE_* variables and a team's own settings override them.";

export const SECTIONS = {
  privacy: {
    title: "Privacy rules",
    help: `What counts as private.${LAYERS}`,
    example: `privacy:
  custom:
    EMPLOYEE_ID:
      patterns: ['EMP-\\d{6}']  # hidden behind a marker
    PROJECT:
      keywords: [Project Falcon]
  kinds:
    PROJECT: S3  # stays on the local model
`,
  },
  routers: {
    title: "Custom routers",
    help: `Expressions that redirect, raise or block a request.${LAYERS}`,
    example: `routers:
  - name: long
    when: chars > 10000
    tier: COMPLEX
`,
  },
  routing: {
    title: "Tiers",
    help: `The model for each tier, or a list in failover order.${LAYERS}`,
    example: `routing:
  tiers:
    SIMPLE: openai/gpt-6-luna
    MEDIUM: [openai/gpt-6.1-terra, openai/gpt-6-luna]
`,
  },
  guard: { title: "Guard prompt", help: "The system prompt that the local model gets with S3 requests. Empty adds none." },
  judge: { title: "Judge prompt", help: "What the local model is told when routing.judge asks it for a tier." },
  detector: { title: "Detector prompt", help: "What the local model is told when a checkpoint asks it for private values." },
};
