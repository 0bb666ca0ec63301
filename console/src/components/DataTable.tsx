import { getCoreRowModel, useReactTable } from "@tanstack/react-table";
import type { ReactNode } from "react";

import { cn } from "@/lib/utils";

export interface Column<Item> {
  name: string;
  cell: (item: Item) => ReactNode;
  /** It takes the room that the others leave. */
  isMain?: boolean;
  /** It is left out on a narrow screen. */
  isExtra?: boolean;
}

interface Props<Item> {
  items: Item[];
  idOf: (item: Item) => string;
  columns: (Column<Item> | false)[];
  selection?: [Record<string, boolean>, React.Dispatch<React.SetStateAction<Record<string, boolean>>>];
}

export function DataTable<Item>({ items, idOf, columns, selection }: Props<Item>) {
  const shown = columns.filter((column) => column !== false);
  const table = useReactTable({
    data: items,
    columns: shown.map(({ name }) => ({ id: name })),
    getRowId: idOf,
    getCoreRowModel: getCoreRowModel(),
    autoResetAll: false,
    state: { rowSelection: selection?.[0] ?? {} },
    onRowSelectionChange: selection?.[1],
  });
  const classOf = ({ isMain, isExtra }: Column<Item>) =>
    cn(
      "px-3 py-2 first:pl-4 last:pr-4",
      isMain ? "w-full min-w-32 wrap-anywhere" : "whitespace-nowrap",
      isExtra && "max-lg:hidden",
    );
  return (
    <div className="relative overflow-x-auto">
      <table className="w-full text-left">
        <thead className="text-xs text-muted-foreground">
          <tr>
            {selection && (
              <th className="pl-4">
                <input
                  type="checkbox"
                  className="block size-4"
                  aria-label="Select all"
                  checked={table.getIsAllRowsSelected()}
                  onChange={table.getToggleAllRowsSelectedHandler()}
                />
              </th>
            )}
            {shown.map((column) => (
              <th key={column.name} className={cn(classOf(column), "font-medium")}>
                <span className={cn(column.name === "Actions" && "sr-only")}>{column.name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id} className={cn("border-t hover:bg-muted/50", row.getIsSelected() && "bg-muted")}>
              {selection && (
                <td className="pl-4">
                  <input
                    type="checkbox"
                    className="block size-4"
                    aria-label={`Select row ${row.index + 1}`}
                    checked={row.getIsSelected()}
                    onChange={row.getToggleSelectedHandler()}
                  />
                </td>
              )}
              {shown.map((column) => (
                <td key={column.name} className={classOf(column)}>
                  {column.cell(row.original)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
