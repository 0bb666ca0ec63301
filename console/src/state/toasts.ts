import { create } from "zustand";

export interface Toast {
  text: string;
  isError?: boolean;
  undo?: () => void;
}

export const useToasts = create<{ toasts: (Toast & { id: number })[] }>(() => ({ toasts: [] }));

let lastId = 0;

export function toast(shown: Toast) {
  const id = ++lastId;
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.slice(-2), { ...shown, id }] }));
  setTimeout(() => dismiss(id), shown.undo || shown.isError ? 15_000 : 4000);
}

export const dismiss = (id: number) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each.id !== id) }));
