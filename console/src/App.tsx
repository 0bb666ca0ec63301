import { Route, Routes } from "react-router";

import { Shell } from "@/components/Shell";
import { Empty } from "@/components/States";
import { allows } from "@/lib/roles";
import { useSession } from "@/state/session";
import { VIEWS } from "@/views";
import { SignIn } from "@/views/SignIn";

export function App() {
  const role = useSession((session) => session.role);
  if (!role) return <SignIn />;
  return (
    <Routes>
      <Route element={<Shell />}>
        {VIEWS.map(({ path, View, needs }) => (
          <Route
            key={path}
            path={path}
            element={
              allows(role, needs) ? (
                <View />
              ) : (
                <Empty title="Not for this key">This page needs the {needs} role.</Empty>
              )
            }
          />
        ))}
        <Route path="*" element={<Empty title="No such page">Choose one from the menu.</Empty>} />
      </Route>
    </Routes>
  );
}
