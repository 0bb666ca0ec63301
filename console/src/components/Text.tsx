import { diffLines, diffWordsWithSpace } from "diff";
import { Copy } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Link } from "react-router";

import type { Memory } from "@/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { moment, opening } from "@/lib/format";
import { layerOf, LAYERS } from "@/lib/layers";
import { splitAround, webAddress } from "@/lib/text";
import { toast } from "@/state/toasts";

export const Muted = ({ children }: { children: ReactNode }) => (
  <span className="text-xs text-muted-foreground">{children}</span>
);

export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={at} className="text-xs text-muted-foreground">
    {moment(at)}
  </time>
);

export const Dot = ({ colour }: { colour: string }) => (
  <span className="inline-block size-2 shrink-0 rounded-full" style={{ background: colour }} />
);

export const Legend = ({ colours }: { colours: Record<string, string> }) => (
  <ul className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted-foreground">
    {Object.entries(colours).map(([name, colour]) => (
      <li key={name} className="flex items-center gap-1.5">
        <Dot colour={colour} />
        {name}
      </li>
    ))}
  </ul>
);

export const KindBadge = ({ of }: { of: Pick<Memory, "kind" | "memory_type"> }) => (
  <Badge>
    <Dot colour={LAYERS[layerOf(of)]} />
    {of.kind}
  </Badge>
);

export const TextLink = ({ to, children }: { to: string; children: ReactNode }) => (
  <Link
    to={to}
    className="text-primary underline decoration-primary/30 underline-offset-2 hover:decoration-primary"
  >
    {children}
  </Link>
);

export const MemoryLink = ({ id, text, marked = [] }: { id: string; text: string; marked?: string[] }) => (
  <Link to={`/memory/${id}`} className="verbatim line-clamp-2 hover:text-primary">
    <Marked text={opening(text)} phrases={marked} />
  </Link>
);

export function OutsideLink({ url }: { url: string }) {
  const href = webAddress(url);
  return href ? (
    <a href={href} target="_blank" rel="noopener noreferrer" className="text-primary hover:underline">
      {url}
    </a>
  ) : (
    url
  );
}

export const Marked = ({ text, phrases }: { text: string; phrases: string[] }) =>
  splitAround(text, phrases).map((piece, at) =>
    at % 2 ? (
      <mark key={at} className="rounded-xs bg-yellow-400/30 text-inherit">
        {piece}
      </mark>
    ) : (
      piece
    ),
  );

export function Code({ label, children }: { label: string; children: string }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(children);
      toast({ text: "Copied." });
    } catch {
      toast({ text: "This browser does not allow copying here. Select the text instead.", isError: true });
    }
  }
  return (
    <div className="relative">
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className="verbatim max-h-[70vh] overflow-y-auto rounded-md bg-muted p-3 pr-10 text-xs leading-relaxed"
      >
        {children}
      </pre>
      <Button
        variant="ghost"
        size="icon"
        className="absolute top-2 right-2"
        aria-label={`Copy: ${label}`}
        onClick={() => void copy()}
      >
        <Copy />
      </Button>
    </div>
  );
}

export function Diff({ before, after }: { before: string; after: string }) {
  // By words if that is quick, or else by lines, or else whole.
  const changes = useMemo(
    () =>
      diffWordsWithSpace(before, after, { timeout: 150 }) ??
      diffLines(before, after, { timeout: 300 }) ?? [...diffLines(before, ""), ...diffLines("", after)],
    [before, after],
  );
  return (
    <p className="verbatim leading-relaxed">
      {changes.map(({ added, removed, value }, at) =>
        added ? (
          <ins key={at} className="bg-success/10 text-success">
            {value}
          </ins>
        ) : removed ? (
          <del key={at} className="bg-destructive/10 text-destructive">
            {value}
          </del>
        ) : (
          value
        ),
      )}
    </p>
  );
}
