// The report view shows the server's report on a player, on an opening, or on both.

import type { Color } from "chessops/types";
import { type Fields, href, type ViewProps } from "../address";
import type { Table } from "../answers";
import { joined, playerTerm } from "../filters";
import { thousands } from "../format";
import { Choice, EITHER_COLOR } from "../parts/Choice";
import { boardOf, Diagram } from "../parts/Diagram";
import { Downloads } from "../parts/Downloads";
import { PlayerField, type PlayerSummary } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { Awaited, Warnings } from "../parts/States";
import { useRequest } from "../useRequest";
import { useSessionState } from "../useSessionState";
import { type ClockBands, Section, type SectionData } from "./Section";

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
  /** These are the moves of the opening, in standard notation. */
  moves: string | null;
  clock_bands: ClockBands;
  sections: SectionData[];
  games: NotableGame[];
}

function ReportBody({ report, subject }: { report: ReportData; subject: Fields }) {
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
        <Downloads
          subject={JSON.stringify(subject)}
          files={[{ label: "As one page", path: "report.html", values: () => subject }]}
        />
      </section>
      {report.sections.map((section) => (
        <Section
          key={section.name}
          section={section}
          subject={{ ...subject, player: report.player ?? undefined, moves: report.moves ?? undefined }}
          clockBands={report.clock_bands}
        />
      ))}
      <section class="card whole">
        <h2>Games worth a look</h2>
        <div class="cards">{report.games.map(card)}</div>
      </section>
    </div>
  );
}

function FrequentPlayers() {
  const players = useRequest<Table<PlayerSummary>>("players", { limit: 30 });
  return (
    <section class="card stack">
      <h2>Name a player, or choose one of those with the most games</h2>
      <Awaited request={players}>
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
  const form: Fields = {
    player: fields.player,
    color: fields.color,
    moves: fields.moves,
    where: fields.where,
  };
  const [draft, setDraft] = useSessionState(`draft ${href("report", form)}`, form);
  const side = form.color && playerTerm(form.player, form.color);
  const subject = { player: form.player, moves: form.moves, where: joined(side ? [side] : [], form.where) };
  const hasSubject = Boolean(subject.player?.trim() || subject.moves?.trim());
  const report = useRequest<ReportData>(hasSubject ? "report" : undefined, subject);
  const submit = (event?: Event) => {
    event?.preventDefault();
    setDraft(undefined);
    if (href("report", draft) === href("report", form)) report.retry();
    else change({ player: draft.player, color: draft.color, moves: draft.moves, where: draft.where });
  };
  const warnings = [
    draft.color && !draft.player?.trim() && "“As” filters no games until you name a player.",
    !hasSubject && form.where && "A report needs a player, or the moves of an opening.",
  ];
  return (
    <div class="stack report">
      <form class="card row" onSubmit={submit}>
        <PlayerField name={draft.player ?? ""} onInput={(player) => setDraft({ ...draft, player })} />
        <Choice
          label="As"
          options={EITHER_COLOR}
          value={draft.color}
          onChange={(color) => setDraft({ ...draft, color })}
        />
        <label class="wide">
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
          onSubmit={submit}
        />
        <button type="submit" class="primary">
          Report
        </button>
      </form>
      <Warnings texts={warnings} />
      <NameWarnings query={form.where} />
      {hasSubject ? (
        <Awaited request={report}>{(data) => <ReportBody report={data} subject={subject} />}</Awaited>
      ) : (
        <FrequentPlayers />
      )}
    </div>
  );
}
