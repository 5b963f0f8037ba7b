export const YAML_LIMITS = { bytes: 32 << 20, entries: 300_000, items: 2_000_000, depth: 64, problems: 100 } as const;
