import type { Schemas } from "@/api/client";

type Breakdown = Schemas["ScoreBreakdown"];

export const PARTS = {
  Meaning: "#6d69ea",
  Keywords: "#1fa98c",
  Thread: "#e59a2f",
  "Exact id": "#e2567a",
  Links: "#3c9be8",
  Fact: "#a767e0",
  Reranker: "#8a94a6",
};
export type Part = keyof typeof PARTS;

/** A score is a sum that boosts then scale. So each term gets its share of the score, and the shares add up to it. */
export function partsOf(score: number, signals: Breakdown): [Part, number][] {
  const legs = signals.semantic_similarity + signals.keyword;
  const byMeaning = legs ? signals.semantic_similarity / legs : 0.5;
  const terms: [Part, number][] = [
    ["Meaning", signals.relevance * byMeaning],
    ["Keywords", signals.relevance * (1 - byMeaning)],
    ["Thread", signals.thread],
    ["Exact id", signals.exact],
    ["Links", signals.link],
    ["Fact", signals.answer],
    ["Reranker", signals.rerank],
  ];
  const present = terms.filter(([, value]) => value > 0);
  const total = present.reduce((sum, [, value]) => sum + value, 0);
  return present.map(([part, value]) => [part, (score * value) / total]);
}
