// The YAML editor, with the library's messages shown at their lines.
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
} from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

/** @typedef {import('./simulator.js').Problem} Problem */

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--good)' },
  { tag: tags.comment, color: 'var(--faint)', fontStyle: 'italic' },
  { tag: [tags.string, tags.labelName], color: 'var(--effect)' },
  { tag: tags.punctuation, color: 'var(--faint)' },
]);

/**
 * The smallest single change that turns one text into another.
 * @param {string} old
 * @param {string} text
 */
function changeBetween(old, text) {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

export class Editor {
  /** @param {Element} parent @param {() => void} changed */
  constructor(parent, changed) {
    const indentation = { key: 'Tab', run: indentMore, shift: indentLess };
    this.view = new EditorView({
      parent,
      extensions: [
        [lineNumbers(), lintGutter(), highlightActiveLine(), history(), EditorView.lineWrapping],
        [yaml(), syntaxHighlighting(colours)],
        keymap.of([...defaultKeymap, ...historyKeymap, indentation]),
        EditorView.contentAttributes.of({
          'aria-label': 'Scenario. Press Escape and then Tab to leave.',
        }),
        EditorView.updateListener.of((update) => update.docChanged && changed()),
      ],
    });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /**
   * Replaces everything, and shows the top.
   * @param {string} insert
   */
  open(insert) {
    const changes = { from: 0, to: this.view.state.doc.length, insert };
    this.view.dispatch({ changes, selection: { anchor: 0 } });
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /**
   * Changes a part, and shows that part without moving the page.
   * @param {string} text
   */
  amend(text) {
    const changes = changeBetween(this.text, text);
    const anchor = changes.from + changes.insert.trimEnd().length;
    this.view.dispatch({ changes, selection: { anchor } });
    const { scrollDOM } = this.view;
    scrollDOM.scrollTo(0, this.view.lineBlockAt(anchor).top - scrollDOM.clientHeight / 2);
  }

  /**
   * The word at a problem's place. Columns count characters from 1.
   * @param {Problem} problem
   */
  #rangeOf({ line: number, column }) {
    const line = this.view.state.doc.line(Math.min(number, this.view.state.doc.lines));
    const before = Array.from(line.text)
      .slice(0, Math.max(0, column - 1))
      .join('').length;
    const word = /^[^\s,:\]}]*/.exec(line.text.slice(before))?.[0] ?? '';
    return { from: line.from + before, to: line.from + before + word.length };
  }

  /** @param {Problem[]} problems each with a line in this text */
  mark(problems) {
    /** @type {import('@codemirror/lint').Diagnostic[]} */
    const diagnostics = problems.map((problem) => ({
      ...this.#rangeOf(problem),
      severity: problem.isError ? 'error' : 'warning',
      message: problem.text,
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** @param {Problem} problem */
  goTo(problem) {
    const { from: anchor, to: head } = this.#rangeOf(problem);
    this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.view.focus();
  }
}
