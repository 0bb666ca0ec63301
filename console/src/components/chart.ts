export const AXIS = {
  tickLine: false,
  axisLine: false,
  tick: { fill: "var(--color-muted-foreground)", fontSize: 11 },
};
export const GRID = { vertical: false, stroke: "var(--color-border)" };
export const TOOLTIP = {
  contentStyle: { background: "var(--color-card)", border: "1px solid var(--color-border)", borderRadius: 8 },
  cursor: { fill: "var(--color-muted)", stroke: "var(--color-border)" },
};
