import type { SyntheticEvent } from "react";

/** A submit handler that gets the form's fields by name. One that is absent is the empty string. */
export const submitted =
  (handle: (field: (name: string) => string) => void) => (event: SyntheticEvent<HTMLFormElement>) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? ""));
  };
