import { create } from "zustand";

import { allows, type Role } from "@/lib/roles";

interface Session {
  /** It lives here only, so a reload signs out. */
  key: string;
  role: Role | null;
  namespace: string;
  /** The user that the key is bound to. Such a key may not ask for all users. */
  user: string | null;
  /** Why the last session ended, if not by choice. */
  notice?: string;
}

export const useSession = create<Session>(() => ({
  key: "",
  role: null,
  user: null,
  namespace: new URLSearchParams(location.search).get("ns") ?? "default",
}));

export const useNamespace = () => useSession((session) => session.namespace);
export const useBoundUser = () => useSession((session) => session.user);
export const useCan = (needed: Role) => useSession((session) => allows(session.role, needed));
