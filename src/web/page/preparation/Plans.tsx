// This view shows the typical plans after a board or any condition, as tables and as arrows.

import type { ViewProps } from "../address";
import { Choice, chosen, type Option } from "../parts/Choice";
import { Awaited, Empty } from "../parts/States";
import { ReportBody, type ReportData } from "../report/ReportBody";
import { quoted } from "../terms";
import { useRequest } from "../useRequest";
import { type FormInput, QuestionForm } from "./QuestionForm";

/** A board counts as similar up to this distance. */
const SIMILAR_DISTANCE = 10;
const FITS: Option[] = [
  ["pawns", "These pawns"],
  ["similar", "Similar positions"],
  ["position", "This position"],
];
const QUERY: FormInput = {
  name: "query",
  label: "After",
  hint: "A structure or any condition, such as: carlsbad(white)",
  kind: "query",
};
const BOARD: FormInput = { name: "position", label: "Position", hint: "A FEN, or moves", isWide: true };

function queryFor(position: string, fit: string): string {
  if (fit === "similar") return `distance(${quoted(position)}) <= ${SIMILAR_DISTANCE}`;
  return `${fit === "pawns" ? "pawn_structure" : "position"}(${quoted(position)})`;
}

export function Plans(props: ViewProps) {
  const { position, where } = props.fields;
  const fit = chosen(FITS, props.fields.fit);
  const subject = { query: position ? queryFor(position, fit) : props.fields.query, where };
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
