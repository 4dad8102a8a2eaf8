// This module lists the games that reached the explorer's position, or those that continued with one of its moves.

import { useEffect, useRef } from "preact/hooks";
import { href, type Values, type ViewProps } from "../address";
import type { ListedGame, Table } from "../answers";
import { resultText } from "../format";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { useRequest } from "../useRequest";

const [FEW, MANY] = [10, 100];
const ORDERS: Option[] = [
  ["rating", "Highest rated"],
  ["date", "Latest"],
];

interface GameListProps extends ViewProps {
  parameters: Values;
  /** If this is true, the games open with Black at the bottom. */
  isFlipped: boolean;
}

export function GameList({ parameters, isFlipped, fields, change }: GameListProps) {
  const { reply } = fields;
  const values = { ...parameters, reply, by: chosen(ORDERS, fields.by), limit: fields.more ? MANY : FEW };
  const games = useRequest<Table<ListedGame & { reply: string }>>("explore/games", values);
  const section = useRef<HTMLElement>(null);
  // Only a new choice scrolls the page, so that Back keeps its scroll position.
  const shownReply = useRef(reply);
  useEffect(() => {
    if (reply && reply !== shownReply.current) section.current?.scrollIntoView({ block: "nearest" });
    shownReply.current = reply;
  }, [reply]);

  return (
    <section ref={section} class="card" aria-label="Games">
      <div class="row spread">
        <h2>{reply ? `Games with ${reply}` : "Games"}</h2>
        {reply && (
          <button type="button" class="link" onClick={() => change({ reply: undefined })}>
            With any move
          </button>
        )}
        <Choice
          label="Order"
          hidesLabel
          options={ORDERS}
          value={fields.by}
          onChange={(by) => change({ by })}
        />
      </div>
      <Awaited request={games}>
        {({ rows }) => (
          <>
            <table class="games">
              <tbody>
                {rows.map((game) => (
                  <tr key={game.game_id}>
                    <td>
                      <a
                        href={href("game", {
                          id: game.game_id,
                          ply: game.ply ?? undefined,
                          flip: isFlipped ? 1 : undefined,
                        })}
                      >
                        {game.white ?? "?"} <span class="note">{game.white_elo}</span> – {game.black ?? "?"}{" "}
                        <span class="note">{game.black_elo}</span>
                      </a>
                    </td>
                    <td class="brief">{resultText(game.result)}</td>
                    <td class="brief">{game.reply}</td>
                    <td class="note extra">{game.event}</td>
                    <td class="number note">{game.year}</td>
                  </tr>
                ))}
              </tbody>
            </table>
            {rows.length >= FEW && (
              <button
                type="button"
                class="link"
                onClick={() => change({ more: fields.more ? undefined : 1 })}
              >
                {fields.more ? "Fewer games" : "More games"}
              </button>
            )}
          </>
        )}
      </Awaited>
    </section>
  );
}
