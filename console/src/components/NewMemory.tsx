import { Plus } from "lucide-react";
import { useState } from "react";

import { useRemember } from "@/api/memories";
import { Failure } from "@/components/States";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Textarea } from "@/components/ui/fields";
import { submitted } from "@/lib/forms";
import { useCan } from "@/state/session";

export function NewMemory() {
  const [isOpen, setOpen] = useState(false);
  const remember = useRemember();
  const close = () => setOpen(false);
  if (!useCan("proposer")) return null;
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <Plus />
        New memory
      </Button>
      {isOpen && (
        <Dialog title="New memory" onClose={close}>
          <form onSubmit={submitted((field) => remember.mutate(field("content"), { onSuccess: close }))}>
            <Textarea label="Text" name="content" required placeholder="Deploys are frozen on Fridays." />
            {remember.error && <Failure error={remember.error} />}
            <DialogActions onCancel={close}>
              <Button type="submit" variant="default" disabled={remember.isPending}>
                Remember
              </Button>
            </DialogActions>
          </form>
        </Dialog>
      )}
    </>
  );
}
