// The editor, with highlighting and the checker's errors.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { type Diagnostic, lintGutter, linter } from "@codemirror/lint";
import { classHighlighter } from "@lezer/highlight";
import { EditorView, basicSetup } from "codemirror";

const KEYWORDS =
  "and assert channel datatype else endmodule exports external if include instance let module nametype not or print " +
  "subtype then Timed transparent within STOP SKIP true false";

const cspm = simpleMode({
  start: [
    { regex: /--.*/, token: "comment" },
    { regex: /\{-(?!\d)/, token: "comment", push: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"/, token: "string" },
    { regex: new RegExp(`(?:${KEYWORDS.replaceAll(" ", "|")})(?![\\w'])`), token: "keyword" },
    { regex: /[A-Za-z][\w']*/, token: "variableName" },
    { regex: /\d+/, token: "number" },
    { regex: /\[[A-Z]+=|->|\[\]|\|~\||\|\|\|?|\[\||\|\]|[\\;&?!]/, token: "operator" },
  ],
  comment: [
    { regex: /-\}/, token: "comment", pop: true },
    { regex: /\{-/, token: "comment", push: "comment" },
    { regex: /./, token: "comment" },
  ],
  languageData: { commentTokens: { line: "--" } },
});

export function createEditor(
  parent: Element,
  doc: string,
  onEdit: (script: string) => void,
  lint: (script: string) => Promise<Diagnostic[]>,
): EditorView {
  const extensions = [
    basicSetup,
    StreamLanguage.define(cspm),
    syntaxHighlighting(classHighlighter),
    linter((view) => lint(view.state.doc.toString()), { delay: 150 }),
    lintGutter(),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Script" }),
    EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
  ];
  return new EditorView({ parent, doc, extensions });
}
