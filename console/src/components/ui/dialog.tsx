import { type ReactNode, useEffect, useId, useRef, useState } from "react";

import { Button } from "./button";

/** The browser's own, since Radix's adds a style sheet that the Content-Security-Policy refuses. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => (opener instanceof HTMLElement ? opener.focus() : undefined);
  }, []);
  return (
    <dialog
      ref={dialog}
      onClose={onClose}
      aria-labelledby={id}
      className="m-auto w-[min(32rem,calc(100vw-2rem))] rounded-xl border bg-card p-5 text-left whitespace-normal text-foreground shadow-xl backdrop:bg-black/50"
    >
      <h2 id={id} className="mb-3 text-base font-semibold wrap-anywhere">
        {title}
      </h2>
      {children}
    </dialog>
  );
}

export const DialogActions = ({ onCancel, children }: { onCancel: () => void; children: ReactNode }) => (
  <div className="mt-4 flex justify-end gap-2">
    <Button onClick={onCancel}>Cancel</Button>
    {children}
  </div>
);

/** A button that asks first. */
export function Confirm({
  action,
  title,
  onConfirm,
  children,
}: {
  action: string;
  title: string;
  onConfirm: () => void;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button size="sm" className="text-destructive" onClick={() => setOpen(true)}>
        {action}
      </Button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          <p className="text-muted-foreground">{children}</p>
          <DialogActions onCancel={close}>
            <Button
              variant="destructive"
              onClick={() => {
                close();
                onConfirm();
              }}
            >
              {action}
            </Button>
          </DialogActions>
        </Dialog>
      )}
    </>
  );
}
