// This module shows any of the server's reports: its summary, its sections and its games.

import type { Color } from "chessops/types";
import type { ComponentChildren } from "preact";
import { type Fields, href } from "../address";
import { boardOf, Diagram } from "../parts/Diagram";
import { type Download, Downloads } from "../parts/Downloads";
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

export interface ReportData {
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

interface ReportBodyProps {
  report: ReportData;
  subject: Fields;
  files: Download[];
  /** These links stand below the summary. */
  children?: ComponentChildren;
}

export function ReportBody({ report, subject, files, children }: ReportBodyProps) {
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
        {children}
        <Downloads subject={report.title + JSON.stringify(subject)} files={files} />
      </section>
      {report.sections.map((section) => (
        <Section
          key={section.name}
          section={section}
          subject={{ ...subject, player: report.player ?? undefined, moves: report.moves ?? undefined }}
          clockBands={report.clock_bands}
        />
      ))}
      {report.games.length > 0 && (
        <section class="card whole">
          <h2>Games worth a look</h2>
          <div class="cards">{report.games.map(card)}</div>
        </section>
      )}
    </div>
  );
}
