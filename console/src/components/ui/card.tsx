import type { ReactNode } from "react";

import { cn } from "@/lib/utils";

interface Props {
  title?: ReactNode;
  actions?: ReactNode;
  /** For a table or a list, which brings its own padding. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export const Card = ({ title, actions, flush, className, children }: Props) => (
  <section className={cn("min-w-0 overflow-hidden rounded-lg border bg-card shadow-xs", className)}>
    {title && (
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-2 border-b px-4 py-1.5">
        <h2 className="min-w-0 font-medium wrap-anywhere">{title}</h2>
        <div className="flex flex-wrap items-center gap-2">{actions}</div>
      </div>
    )}
    <div className={cn(!flush && "space-y-3 p-4")}>{children}</div>
  </section>
);
