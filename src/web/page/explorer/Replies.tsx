// This module shows the explorer's table of the moves that were played in the current position.

import type { Results } from "../answers";
import { percent, thousands } from "../format";
import { ResultBar } from "../parts/ResultBar";
import { useSessionState } from "../useSessionState";

const DEFAULT_ROWS = 8;

export interface ReplyRow extends Results {
  san: string;
  games: number;
  mover_elo: number | null;
  performance: number | null;
  last_played: string | null;
}

interface Opening {
  eco: string;
  name: string;
}

export interface Names {
  opening: Opening | null;
  moves: Record<string, Opening | undefined>;
}

interface RepliesProps {
  rows: ReplyRow[];
  names: Names | undefined;
  /** The list of games is restricted to this move. */
  selected: string | undefined;
  onPlay: (san: string) => void;
  onPoint: (san: string | undefined) => void;
  onSelect: (san: string | undefined) => void;
}

/** Returns the ECO code of an opening. The games' tags may determine only the start of the code. */
export function codeOf(opening: Opening | null | undefined): string {
  return opening?.eco.length === 3 ? opening.eco : "";
}

/** Returns what a move adds to the opening name of the position, or else to its ECO code. */
function newPart(names: Names | undefined, san: string): string {
  const [after, before] = [names?.moves[san], names?.opening];
  if (!after?.name) return codeOf(after) === codeOf(before) ? "" : codeOf(after);
  if (!before?.name || !after.name.startsWith(before.name)) return after.name;
  return after.name.slice(before.name.length).replace(/^[:,]\s*/, "");
}

export function Replies({ rows, names, selected, onPlay, onPoint, onSelect }: RepliesProps) {
  const [showsAll, setShowsAll] = useSessionState("all replies", false);
  const sum = (field: "games" | keyof Results) => rows.reduce((all, row) => all + row[field], 0);
  const games = sum("games");
  // The second click of a double click would land on a reply to the move.
  const play = (event: MouseEvent, san: string) => event.detail <= 1 && onPlay(san);
  return (
    <table class="replies">
      <thead>
        <tr>
          <th>Move</th>
          <th class="number">Games</th>
          <th class="extra" />
          <th>Results</th>
          <th class="number" title="The mean rating of those who made the move">
            Rating
          </th>
          <th class="number extra" title="Their performance with it">
            Perf.
          </th>
          <th class="number extra">Last</th>
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, showsAll ? undefined : DEFAULT_ROWS).map((row) => (
          <tr key={row.san} onMouseEnter={() => onPoint(row.san)} onMouseLeave={() => onPoint(undefined)}>
            <td class="reply">
              <button type="button" aria-label={`Play ${row.san}`} onClick={(event) => play(event, row.san)}>
                <b>{row.san}</b>
                <span class="note" title={names?.moves[row.san]?.name}>
                  {newPart(names, row.san)}
                </span>
              </button>
            </td>
            <td class="number">
              <button
                type="button"
                class="link"
                title={`List the games with ${row.san}`}
                aria-pressed={row.san === selected}
                onClick={() => onSelect(row.san === selected ? undefined : row.san)}
              >
                {thousands(row.games)}
              </button>
            </td>
            <td class="number extra note">{percent(row.games, games)}</td>
            <td class="results">
              <ResultBar results={row} />
            </td>
            <td class="number">{row.mover_elo}</td>
            <td class="number extra">{row.performance}</td>
            <td class="number extra note">{row.last_played?.slice(0, 4)}</td>
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <td>
            {rows.length > DEFAULT_ROWS ? (
              <button type="button" class="link" onClick={() => setShowsAll(!showsAll)}>
                {showsAll ? "Fewer moves" : `All ${rows.length} moves`}
              </button>
            ) : (
              "All moves"
            )}
          </td>
          <td class="number">{thousands(games)}</td>
          <td class="extra" />
          <td class="results">
            <ResultBar
              results={{ white_wins: sum("white_wins"), draws: sum("draws"), black_wins: sum("black_wins") }}
            />
          </td>
          <td />
          <td class="extra" colSpan={2} />
        </tr>
      </tfoot>
    </table>
  );
}
