// The layout runs off the main thread, so that panning stays smooth while it settles.
import {
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";

export type Order =
  | { count: number; links: { source: number; target: number }[] }
  | { index: number; at: [number, number] | null };

const simulation = forceSimulation<SimulationNodeDatum>()
  .force("apart", forceManyBody().strength(-40).theta(1.1))
  .force("x", forceX().strength(0.06))
  .force("y", forceY().strength(0.08))
  .alphaDecay(0.035)
  .on("tick", () => postMessage(Float32Array.from(simulation.nodes().flatMap(({ x = 0, y = 0 }) => [x, y]))))
  .stop();

onmessage = ({ data }: MessageEvent<Order>) => {
  if ("count" in data) {
    simulation
      .nodes(Array.from({ length: data.count }, () => ({})))
      .force("links", forceLink(data.links).distance(28));
  } else {
    const [fx, fy] = data.at ?? [null, null];
    Object.assign(simulation.nodes()[data.index] ?? {}, { fx, fy });
    simulation.alphaTarget(data.at ? 0.1 : 0);
  }
  simulation.restart();
};
