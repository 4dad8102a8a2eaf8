// The report on a player, on an opening, or on both.

import type { Color } from "chessops/types";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Fields, href, type ViewProps } from "../address";
import { boardOf, Diagram } from "../parts/Diagram";
import { Downloads } from "../parts/Downloads";
import { type Career, PlayerField } from "../parts/PlayerField";
import { QueryField } from "../parts/QueryField";
import { Awaited } from "../parts/States";
import { type Table, useReply } from "../server";
import { thousands } from "../words";
import { Section, type SectionData } from "./Section";

interface NotableGame {
  game_id: number;
  reason: string;
  caption: string;
  occasion: string;
  side: Color;
  ply: number;
  fen: string;
}

interface ReportData {
  title: string;
  summary: string[];
  /** With this name, a search finds the games of just the report's player. */
  player: string | null;
  sections: SectionData[];
  games: NotableGame[];
}

function Findings({ report, subject }: { report: ReportData; subject: Fields }) {
  const card = ({ game_id, reason, caption, occasion, side, ply, fen }: NotableGame) => (
    <a
      key={reason + game_id}
      class="game-card"
      href={href("game", { id: game_id, ply, flip: side === "black" ? 1 : undefined })}
    >
      <Diagram board={boardOf(fen)} bottom={side} />
      <b>{reason}</b>
      <span title={caption}>{caption}</span>
      <span class="note">{occasion}</span>
    </a>
  );
  return (
    <div class="findings">
      <section class="card stack whole">
        <h2 class="title">{report.title}</h2>
        <ul>
          {report.summary.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
        <Downloads files={[{ label: "As one page", path: "report.html", values: subject }]} />
      </section>
      {report.sections.map((section) => (
        <Section
          key={section.name}
          section={section}
          subject={{ ...subject, player: report.player ?? undefined }}
        />
      ))}
      <section class="card whole">
        <h2>Games worth a look</h2>
        <div class="cards">{report.games.map(card)}</div>
      </section>
    </div>
  );
}

function Regulars() {
  const players = useReply<Table<Career>>("players", { limit: 30 });
  return (
    <section class="card stack">
      <h2>Name a player, or choose one of those with the most games</h2>
      <Awaited reply={players}>
        {({ rows }) => (
          <ul class="regulars">
            {rows.map(({ name, games }) => (
              <li key={name}>
                <a href={href("report", { player: name })}>{name}</a>{" "}
                <span class="note">{thousands(games)}</span>
              </li>
            ))}
          </ul>
        )}
      </Awaited>
    </section>
  );
}

export function Report({ fields, change }: ViewProps) {
  const subject = { player: fields.player, moves: fields.moves, where: fields.where };
  const [draft, setDraft] = useState(subject);
  useLayoutEffect(() => setDraft(subject), [fields]);
  const hasSubject = Boolean(subject.player?.trim() || subject.moves?.trim());
  const report = useReply<ReportData>(hasSubject ? "report" : undefined, subject);
  const submit = (event: Event) => {
    event.preventDefault();
    change(draft);
  };
  return (
    <div class="stack report">
      <form class="card row" onSubmit={submit}>
        <PlayerField name={draft.player ?? ""} onInput={(player) => setDraft({ ...draft, player })} />
        <label>
          In the opening
          <input
            value={draft.moves ?? ""}
            placeholder="Any, or 1.e4 c5"
            onInput={(event) => setDraft({ ...draft, moves: event.currentTarget.value })}
          />
        </label>
        <QueryField
          label="Only these games"
          hint="Only some games, such as: year >= 2020"
          text={draft.where ?? ""}
          onChange={(where) => setDraft({ ...draft, where })}
        />
        <button type="submit" class="primary">
          Report
        </button>
      </form>
      {hasSubject ? (
        <Awaited reply={report}>{(data) => <Findings report={data} subject={subject} />}</Awaited>
      ) : (
        <Regulars />
      )}
    </div>
  );
}
