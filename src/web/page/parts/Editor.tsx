// This module wraps the CodeMirror editor as a field for a query or for SQL.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { Annotation, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";

/** This annotation marks a change that the user did not type. */
const fromOutside = Annotation.define<boolean>();
/** The content security policy admits the editor's styles by this nonce. */
const nonce = document.querySelector<HTMLElement>("[nonce]")?.nonce ?? "";

interface EditorProps {
  label: string;
  hint: string;
  text: string;
  /** The language support is read only once, so later changes have no effect. */
  language: Extension;
  onChange: (text: string) => void;
  /** Ctrl-Enter calls this function. */
  onSubmit?: () => void;
  /** If this is true, Enter submits too, and only Shift-Enter starts a line. */
  submitsAtEnter?: boolean;
}

/** Takes the completion that was chosen, or else the first. If there is none, it leaves the key to the browser. */
function takeCompletion(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function Editor(props: EditorProps) {
  const element = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const submit = (editor: EditorView) => {
      closeCompletion(editor);
      latest.current.onSubmit?.();
      return true;
    };
    const ownKeys = [
      { key: "Mod-Enter", run: submit },
      { key: "Tab", run: takeCompletion },
      ...(props.submitsAtEnter ? [{ key: "Enter", run: submit }] : []),
    ];
    view.current = new EditorView({
      parent: element.current ?? undefined,
      doc: props.text,
      extensions: [
        EditorView.cspNonce.of(nonce),
        EditorView.contentAttributes.of({ "aria-label": props.label }),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ transactions, state }) => {
          const isTyped = transactions.some((change) => change.docChanged && !change.annotation(fromOutside));
          if (isTyped) latest.current.onChange(state.doc.toString());
        }),
        keymap.of([...ownKeys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
        // Enter takes only a completion that the arrows have chosen, so it never replaces what was typed.
        autocompletion({ icons: false, selectOnOpen: false }),
        history(),
        closeBrackets(),
        bracketMatching(),
        placeholder(props.hint),
        syntaxHighlighting(classHighlighter),
        props.language,
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = view.current?.state.doc;
    if (!shown || shown.toString() === props.text) return;
    const changes = { from: 0, to: shown.length, insert: props.text };
    view.current?.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [props.text]);

  return <div ref={element} class="editor" />;
}
