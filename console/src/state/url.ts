import { useSearchParams } from "react-router";

/** A view's state in its address, so that it can be shared and gone back to. The empty string means unset. */
export function useUrlState<Name extends string>(defaults: Record<Name, string>) {
  const [params, setParams] = useSearchParams();
  const names = Object.keys(defaults) as Name[];
  const state = Object.fromEntries(names.map((name) => [name, params.get(name) ?? defaults[name]])) as Record<
    Name,
    string
  >;

  function change(changes: Partial<Record<Name, string>>, { replace = false } = {}) {
    // From the address itself, since the router's copy lags when two changes come quickly.
    const next = new URLSearchParams(location.search);
    for (const name of names.filter((each) => each in changes)) {
      const value = changes[name];
      if (value && value !== defaults[name]) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace });
  }
  return [state, change] as const;
}
