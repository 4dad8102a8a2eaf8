// This view shows the typical plans after a board or any condition, as tables and as arrows.

import type { ViewProps } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited, Empty } from "../parts/States";
import { ReportBody, type ReportData } from "../report/ReportBody";
import { quoted } from "../terms";
import { useRequest } from "../useRequest";
import { type FormInput, QuestionForm } from "./QuestionForm";

const FITS: Option[] = [
  ["similar", "Similar positions"],
  ["pawns", "These pawns"],
];
const QUERY: FormInput = {
  name: "query",
  label: "After",
  hint: "A structure or any condition, such as: carlsbad(white)",
  kind: "query",
};
const BOARD: FormInput = { name: "position", label: "Position", hint: "A FEN, or moves", isWide: true };

export function Plans(props: ViewProps) {
  const { position, where } = props.fields;
  const fit = chosen(FITS, props.fields.fit);
  const ofBoard = position && fit === "pawns" ? `pawn_structure(${quoted(position)})` : position;
  const subject = { query: ofBoard || props.fields.query, where };
  const plans = useRequest<ReportData>(subject.query?.trim() ? "plans" : undefined, subject);
  const files = [{ label: "As one page", path: "plans.html", values: () => subject }];
  return (
    <div class="stack report">
      <QuestionForm {...props} action="Find plans" inputs={[position ? BOARD : QUERY]}>
        {position && (
          <Choice
            label="In games with"
            options={FITS}
            value={fit}
            onChange={(fit) => props.change({ fit })}
          />
        )}
      </QuestionForm>
      {subject.query?.trim() ? (
        <Awaited request={plans}>
          {(data) => <ReportBody report={data} subject={subject} files={files} />}
        </Awaited>
      ) : (
        <Empty title="Name a structure or any condition.">Every board also has the link “Plans”.</Empty>
      )}
    </div>
  );
}
