export const ROLES = ["reader", "proposer", "writer", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const allows = (role: Role | null, needed: Role) =>
  role !== null && ROLES.indexOf(role) >= ROLES.indexOf(needed);
