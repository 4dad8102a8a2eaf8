// The report view shows the server's report on a player, on an opening, or on both.

import { type Fields, href, type ViewProps } from "../address";
import type { Table } from "../answers";
import { joined, playerTerm } from "../filters";
import { thousands } from "../format";
import { Choice, EITHER_COLOR } from "../parts/Choice";
import { PlayerField, type PlayerSummary } from "../parts/FilterForm";
import { NameWarnings, QueryField } from "../parts/QueryField";
import { Awaited, Warnings } from "../parts/States";
import { useRequest } from "../useRequest";
import { useSessionState } from "../useSessionState";
import { ReportBody, type ReportData } from "./ReportBody";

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
  const files = [{ label: "As one page", path: "report.html", values: () => subject }];
  const ownSide = form.color === "white" ? "black" : "white";
  const found = (data: ReportData) => (
    <ReportBody report={data} subject={subject} files={files}>
      {data.player && (
        <a href={href("prepare", { against: form.player, side: ownSide, where: form.where })}>
          Prepare against this player
        </a>
      )}
    </ReportBody>
  );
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
      {hasSubject ? <Awaited request={report}>{found}</Awaited> : <FrequentPlayers />}
    </div>
  );
}
