// The editor, with highlighting and the checker's errors.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { type Diagnostic, lintGutter, linter } from "@codemirror/lint";
import { classHighlighter } from "@lezer/highlight";
import { EditorView, basicSetup } from "codemirror";

import grammar from "../grammar/cspm.tmLanguage.json";

/** The grammar's patterns for reserved words and constants. */
const keywords = grammar.patterns.flatMap(({ name, match }) =>
  name && match?.startsWith("\\b(") && !name.startsWith("support.function") ? [new RegExp(match)] : [],
);

const cspm = simpleMode({
  start: [
    { regex: /--.*/, token: "comment" },
    { regex: /\{-(?!\d)/, token: "comment", push: "comment" },
    { regex: /"(?:[^\\"]|\\.)*"/, token: "string" },
    ...keywords.map((regex) => ({ regex, token: "keyword" })),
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
