import { readFileSync } from 'node:fs';

const TEMPLATE = readFileSync(new URL('page.html', import.meta.url), 'utf8');

const escape = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function renderTool({ id, name, borrower }) {
  const form = (action, label, field = '') =>
    `<form method="post" action="/tools/${id}/${action}">${field}<button>${label}</button></form>`;

  const borrowerField = '<label>Borrower <input name="borrower" required></label>';
  const actions = borrower
    ? `with ${escape(borrower)} ${form('return', 'Take back')}`
    : form('lend', 'Lend', borrowerField) + form('delete', 'Remove');
  return `<li><strong>${escape(name)}</strong> ${actions}</li>`;
}

function renderTools(tools, query) {
  if (tools.length === 0) return '<p>The shed is empty. Add the first tool below.</p>';

  const found = tools.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
  return found.length > 0 ? `<ul>${found.map(renderTool).join('')}</ul>` : '<p>No tool has that name.</p>';
}

export function renderPage(tools, { query = '', alert }) {
  const parts = {
    alert: alert ? `<p role="alert">${escape(alert)}</p>` : '',
    query: escape(query),
    tools: renderTools(tools, query),
  };
  return TEMPLATE.replace(/<!--(\w+)-->/g, (_comment, name) => parts[name]);
}
