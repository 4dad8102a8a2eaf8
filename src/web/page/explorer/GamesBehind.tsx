// The games behind a position, or behind one of its moves.

import { useEffect, useRef } from "preact/hooks";
import { href, type Values, type ViewProps } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited } from "../parts/States";
import { type ListedGame, type Table, useReply } from "../server";
import { resultText } from "../words";

const [FEW, MANY] = [10, 100];
const ORDERS: Option[] = [
  ["rating", "Highest rated"],
  ["date", "Latest"],
];

export function GamesBehind({ question, fields, change }: ViewProps & { question: Values }) {
  const { reply } = fields;
  const values = { ...question, reply, by: chosen(ORDERS, fields.by), limit: fields.more ? MANY : FEW };
  const games = useReply<Table<ListedGame & { reply: string }>>("explore/games", values);
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (reply) section.current?.scrollIntoView({ block: "nearest" });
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
        <Choice label="Order" isBare options={ORDERS} value={fields.by} onChange={(by) => change({ by })} />
      </div>
      <Awaited reply={games}>
        {({ rows }) => (
          <>
            <table class="games">
              <tbody>
                {rows.map((game) => (
                  <tr key={game.game_id}>
                    <td>
                      <a href={href("game", { id: game.game_id, ply: game.ply ?? undefined })}>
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
