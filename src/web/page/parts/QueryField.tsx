// Shows the editor for a query, together with any messages about that query.

import { TYPING_PAUSE_MS } from "../server";
import { useReply } from "../useReply";
import { capitalized } from "../words";
import { Editor } from "./Editor";
import { type Check, queryLanguage } from "./queryLanguage";

interface QueryFieldProps {
  label: string;
  hint: string;
  text: string;
  onChange: (text: string) => void;
  onSubmit?: () => void;
}

export function QueryField(props: QueryFieldProps) {
  const path = props.text.trim() === "" ? undefined : "check";
  const warning = useReply<Check>(path, { query: props.text }, { pauseMs: TYPING_PAUSE_MS }).data?.warning;
  return (
    <div class="query-field">
      <Editor {...props} language={queryLanguage} submitsAtEnter />
      {warning && <p class="warning">{capitalized(warning)}</p>}
    </div>
  );
}
