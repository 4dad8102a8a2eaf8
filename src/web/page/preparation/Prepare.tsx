// This view shows the lines that an opponent is likely to enter and does worst in.

import { useState } from "preact/hooks";
import type { ViewProps } from "../address";
import { Choice, chosen, SIDES } from "../parts/Choice";
import { RepertoireField } from "../parts/RepertoireField";
import { Awaited, Empty } from "../parts/States";
import { ReportBody, type ReportData } from "../report/ReportBody";
import { useRequest } from "../useRequest";
import { QuestionForm } from "./QuestionForm";

/** The file outlives the view, so that it is still chosen after a visit to a game. */
let chosenFile: File | undefined;

export function Prepare(props: ViewProps) {
  const { against, where } = props.fields;
  const [body, setBody] = useState(chosenFile);
  const choose = (file: File | undefined) => {
    chosenFile = file;
    setBody(file);
  };
  const subject = { against, side: chosen(SIDES, props.fields.side), where };
  const lines = useRequest<ReportData>(against?.trim() ? "prepare" : undefined, subject, { body });
  const files = [
    { label: "As one page", path: "prepare.html", values: () => subject, body },
    { label: "PGN", path: "prepare.pgn", values: () => subject, body },
  ];
  return (
    <div class="stack report">
      <QuestionForm
        {...props}
        action="Prepare"
        inputs={[{ name: "against", label: "Opponent", kind: "player" }]}
      >
        <Choice
          label="You have"
          options={SIDES}
          value={subject.side}
          onChange={(side) => props.change({ side })}
        />
        <RepertoireField file={body} onChoose={choose} />
        {body && (
          <button type="button" onClick={() => choose(undefined)}>
            Without it
          </button>
        )}
      </QuestionForm>
      {against?.trim() ? (
        <Awaited request={lines}>
          {(data) => <ReportBody report={data} subject={{ where }} files={files} />}
        </Awaited>
      ) : (
        <Empty title="Name your opponent.">
          If you choose a repertoire, your own moves are taken from it.
        </Empty>
      )}
    </div>
  );
}
