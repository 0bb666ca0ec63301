import * as Primitive from "@radix-ui/react-tabs";
import type { ReactNode } from "react";

import { useUrlState } from "@/state/url";

/** The open tab is kept in the address. A panel that is false is not offered. */
export function Tabs({ panels }: { panels: Record<string, ReactNode> }) {
  const names = Object.keys(panels).filter((name) => panels[name]);
  const values = names.map((name) => name.toLowerCase());
  const [{ tab }, change] = useUrlState({ tab: "" });
  return (
    <Primitive.Root
      value={values.includes(tab) ? tab : values[0]}
      onValueChange={(chosen) => change({ tab: chosen }, { replace: true })}
    >
      <Primitive.List className="mb-4 flex flex-wrap gap-x-5 border-b">
        {names.map((name, at) => (
          <Primitive.Trigger
            key={name}
            value={values[at] ?? ""}
            className="-mb-px cursor-pointer border-b-2 border-transparent py-2 font-medium text-muted-foreground hover:text-foreground aria-selected:border-primary aria-selected:text-foreground"
          >
            {name}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      {names.map((name, at) => (
        <Primitive.Content key={name} value={values[at] ?? ""} className="space-y-4">
          {panels[name]}
        </Primitive.Content>
      ))}
    </Primitive.Root>
  );
}
