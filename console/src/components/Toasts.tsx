import { X } from "lucide-react";

import { Button } from "@/components/ui/button";
import { cn } from "@/lib/utils";
import { dismiss, useToasts } from "@/state/toasts";

export const Toasts = () => (
  <div
    role="status"
    className="fixed right-4 bottom-4 z-10 flex max-w-[min(26rem,calc(100vw-2rem))] flex-col gap-2"
  >
    {useToasts().toasts.map(({ id, text, isError, undo }) => (
      <div key={id} className="flex items-center gap-2 rounded-lg border bg-card py-2 pr-2 pl-4 shadow-lg">
        <p className={cn("verbatim flex-1", isError && "text-destructive")}>{text}</p>
        {undo && (
          <Button
            size="sm"
            onClick={() => {
              dismiss(id);
              undo();
            }}
          >
            Undo
          </Button>
        )}
        <Button variant="ghost" size="icon" aria-label="Dismiss" onClick={() => dismiss(id)}>
          <X />
        </Button>
      </div>
    ))}
  </div>
);
