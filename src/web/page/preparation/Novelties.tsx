// This view lists the latest new moves in a line.

import { href, type ViewProps } from "../address";
import type { Table } from "../answers";
import { thousands } from "../format";
import { Awaited, Empty } from "../parts/States";
import { useRequest } from "../useRequest";
import { type FormInput, QuestionForm } from "./QuestionForm";

const LISTED = 100;
const INPUTS: FormInput[] = [
  { name: "moves", label: "After the moves", hint: "1.e4 c5 2.Nf3 d6", isWide: true },
  { name: "since", label: "Since the year", hint: "any" },
];

interface Novelty {
  date: string | null;
  novelty: string;
  line: string;
  main_move: string | null;
  games: number;
  score: number | null;
  game: string;
  game_id: number;
  ply: number;
}

function NoveltyRow({ row }: { row: Novelty }) {
  return (
    <tr>
      <td>
        <span class="brief">{row.date}</span>
      </td>
      <td>
        <a class="brief" href={href("game", { id: row.game_id, ply: row.ply })}>
          {row.novelty}
        </a>
      </td>
      <td>{row.main_move}</td>
      <td class="number">{thousands(row.games)}</td>
      <td class="number">{row.score?.toFixed(1)}</td>
      <td>{row.game}</td>
      <td class="note">{row.line}</td>
    </tr>
  );
}

export function Novelties(props: ViewProps) {
  const { fen, moves, since, where } = props.fields;
  const novelties = useRequest<Table<Novelty>>("novelties", { fen, moves, since, where, limit: LISTED });
  const found = ({ rows }: Table<Novelty>) => (
    <section class="card" aria-label="Novelties">
      <h2>{rows.length === LISTED ? `The latest ${LISTED} new moves` : "New moves"}</h2>
      <p class="note">
        The games are those that have the move by now, and the score is that of its side in them.
      </p>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th>Date</th>
              <th>Novelty</th>
              <th>Main move</th>
              <th class="number">Games</th>
              <th class="number">Score</th>
              <th>First played in</th>
              <th>Line</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <NoveltyRow key={row.game_id} row={row} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
  return (
    <div class="stack report">
      <QuestionForm {...props} action="List" inputs={INPUTS} />
      <Awaited request={novelties}>
        {(table) => (table.rows.length > 0 ? found(table) : <Empty title="No game has a new move here." />)}
      </Awaited>
    </div>
  );
}
