import type { Report } from '../analysis/report.js';
import { withLabels } from './labels.js';
import { toMarkdown } from './markdown.js';
import { reportDocument } from './report-document.js';
import { layOut, type TextOptions } from './terminal-layout.js';

export function renderText(report: Report, options: TextOptions = {}): string {
  return layOut(reportDocument(withLabels(report)), options);
}

export function renderMarkdown(report: Report): string {
  return toMarkdown(reportDocument(withLabels(report)));
}
