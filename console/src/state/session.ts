import { create } from "zustand";

import { allows, type Role } from "@/lib/roles";

interface Session {
  /** It lives here only, so a reload signs out. */
  key: string;
  role: Role | null;
  namespace: string;
  /** Why the last session ended, if not by choice. */
  notice?: string;
}

export const useSession = create<Session>(() => ({
  key: "",
  role: null,
  namespace: new URLSearchParams(location.search).get("ns") ?? "default",
}));

export const useNamespace = () => useSession((session) => session.namespace);
export const useCan = (needed: Role) => useSession((session) => allows(session.role, needed));
