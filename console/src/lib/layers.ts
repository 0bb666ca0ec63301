import type { Memory } from "@/api/client";

export const LAYERS = {
  episodic: "#4c8df6",
  semantic: "#2fb67c",
  fact: "#f2a33c",
  entity: "#b57bee",
  cognitive: "#ee6c8b",
  document: "#8a94a6",
};
export type Layer = keyof typeof LAYERS;

export function layerOf({ kind, memory_type }: Pick<Memory, "kind" | "memory_type">): Layer {
  if (kind === "chunk") return "document";
  return kind === "fact" || kind === "entity" || kind === "cognitive" ? kind : memory_type;
}

/** Only these kinds can be edited or pinned. */
export const isPlain = ({ kind }: Pick<Memory, "kind">) => ["event", "note", "merge"].includes(kind);
