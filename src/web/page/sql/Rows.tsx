// This module shows the rows of a SQL statement as a table, with boards for positions and links to games.

import type { ComponentChildren } from "preact";
import { href, type ViewProps, wholeNumber } from "../address";
import type { Column, Row, Table } from "../answers";
import { Paged } from "../parts/Cards";
import { boardOf, Diagram } from "../parts/Diagram";

const PAGE_ROWS = 50;
const FEN = /^([1-8pnbrqk]{1,8}\/){7}[1-8pnbrqk]{1,8}( [wb] |$)/i;

function content(row: Row, { name }: Column): ComponentChildren {
  const value = row[name];
  if (value === null || value === undefined) return <span class="note">NULL</span>;
  if (name === "game_id" && typeof value === "number") {
    return (
      <a href={href("game", { id: value, ply: typeof row.ply === "number" ? row.ply : undefined })}>
        {value}
      </a>
    );
  }
  if (typeof value === "string" && FEN.test(value)) {
    return (
      <a href={href("explorer", { fen: value })} title={value}>
        <Diagram board={boardOf(value)} />
      </a>
    );
  }
  return <div class="cell">{typeof value === "object" ? JSON.stringify(value) : String(value)}</div>;
}

export function Rows({
  table,
  fields,
  change,
  children,
}: ViewProps & { table: Table; children: ComponentChildren }) {
  const pages = Math.ceil(table.rows.length / PAGE_ROWS);
  const page = wholeNumber(fields.page, 1, pages, 1);
  return (
    <Paged
      label="Rows"
      heading={<p role="status">{children}</p>}
      page={page}
      pages={pages}
      onTurn={(page) => change({ page })}
    >
      <div class="scrolls">
        <table class="rows">
          <thead>
            <tr>
              {table.columns.map(({ name, is_number }) => (
                <th key={name} class={is_number ? "number" : undefined}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map((row, index) => (
              <tr key={index}>
                {table.columns.map((column) => (
                  <td key={column.name} class={column.is_number ? "number" : undefined}>
                    {content(row, column)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Paged>
  );
}
