import { cva, type VariantProps } from "class-variance-authority";
import type { ComponentProps } from "react";

import { cn } from "@/lib/utils";

const variants = cva(
  "inline-flex max-w-full items-center gap-1.5 truncate rounded px-1.5 py-0.5 text-xs font-medium",
  {
    variants: {
      tone: {
        plain: "bg-muted text-muted-foreground",
        success: "bg-success/10 text-success",
        warning: "bg-warning/10 text-warning",
        destructive: "bg-destructive/10 text-destructive",
      },
    },
    defaultVariants: { tone: "plain" },
  },
);

export const Badge = ({
  className,
  tone,
  ...props
}: ComponentProps<"span"> & VariantProps<typeof variants>) => (
  <span className={cn(variants({ tone }), className)} {...props} />
);
