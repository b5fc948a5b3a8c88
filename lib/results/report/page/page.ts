import { createHash } from 'node:crypto';
import type { Report } from '../../analysis/report.js';
import { asset } from '../assets.js';
import { chartsOf } from '../charts/charts.js';
import { svgOf, type Chart } from '../charts/frame.js';
import { VERDICT_TONES } from '../figures.js';
import { Markup, tag, type Child } from '../markup.js';
import { CAVEATS, runSummaryLine, reportDocument } from '../report-document.js';
import type { PageData } from './page-data.js';
import { sectionMarkup } from './sections.js';

/** Embeds JSON in a script element. `<` is escaped so that no string in the data can close the element. */
function dataBlock(id: string, value: unknown): Markup {
  return tag(
    'script',
    { type: 'application/json', id },
    new Markup(JSON.stringify(value).replace(/</g, '\\u003c')),
  );
}

/** The policy lets the page run its own script and nothing else, and fetch nothing. */
function head({ run }: Report, script: Markup): Markup {
  const hash = createHash('sha256').update(script.source).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${hash}'`;

  return tag(
    'head',
    {},
    tag('meta', { charset: 'utf-8' }),
    tag('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    tag('meta', { 'http-equiv': 'Content-Security-Policy', content: policy }),
    tag('link', { rel: 'icon', href: 'data:,' }),
    tag('title', {}, `${run.set}: Assay run ${run.id}`),
    tag('style', {}, asset('page.css')),
  );
}

function masthead({ run }: Report): Markup {
  return tag(
    'header',
    { class: 'masthead' },
    tag('strong', {}, 'Assay'),
    tag('span', {}, `${run.set} · ${run.created_at.slice(0, 10)}`),
    tag('a', { href: '#items' }, 'Answers'),
    tag('button', { id: 'theme', type: 'button', hidden: true }),
  );
}

/** The colour of the headline, from the most important of its verdicts. Any regression counts as `worse`. */
function toneOf({ comparisons, regressions }: Report): string {
  const verdicts = comparisons.filter(({ headline }) => headline).map(({ verdict }) => verdict);
  const gravest = (['worse', 'better', 'undecided', 'equivalent'] as const).find((verdict) =>
    verdicts.includes(verdict),
  );
  return VERDICT_TONES[regressions.length > 0 ? 'worse' : (gravest ?? 'equivalent')];
}

/**
 * Splits a headline line for styling: the lead-in before the colon, then each clause on its own line, with its
 * figures in smaller type.
 */
function headlineParts(line: string): Child {
  const end = line.indexOf(': ');
  const clauses = line
    .slice(end + 2)
    .split(/; |(?<=\))\. /)
    .map((clause) => {
      const [, words = clause, figures] = /^(.*) \(([^()]*)\)\.?$/.exec(clause) ?? [];
      return tag(
        'span',
        { class: 'clause' },
        words.replace(/\.$/, ''),
        ' ',
        figures && tag('small', {}, figures),
        ' ',
      );
    });
  return [tag('span', { class: 'lead-in' }, line.slice(0, end)), ' ', tag('span', {}, clauses)];
}

function verdict(report: Report): Markup {
  const [answer, ...rest] = report.headline;

  return tag(
    'section',
    { class: `card verdict ${toneOf(report)}` },
    tag('h1', {}, headlineParts(answer)),
    rest.map((line) => tag('p', {}, headlineParts(line))),
    tag('footer', { class: 'note' }, runSummaryLine(report)),
  );
}

function figure(chart: Chart): Markup {
  const caption = tag(
    'figcaption',
    {},
    tag('h2', {}, chart.title),
    tag('p', { class: 'note' }, chart.caption),
  );
  return tag('figure', { class: 'card' }, caption, svgOf(chart));
}

function itemsSection(): Markup {
  return tag(
    'section',
    { class: 'card', id: 'items' },
    tag('h2', {}, 'Answers, item by item'),
    tag('noscript', {}, 'This part needs JavaScript. "assay show --item ID" gives the same in a terminal.'),
  );
}

/** The whole report as one file that needs no network. */
export function renderPage(report: Report, { grid, details }: PageData): string {
  const script = asset('main.js');
  const { sections } = reportDocument(report);
  const caveats = sections.filter(({ title }) => title === CAVEATS);
  const others = sections.filter(({ title }) => title !== CAVEATS);

  const main = tag(
    'main',
    {},
    verdict(report),
    caveats.map((section) => sectionMarkup(section, 'card caveats')),
    tag('div', { class: 'figures' }, chartsOf(report).map(figure)),
    others.filter(({ isDetail }) => !isDetail).map((section) => sectionMarkup(section)),
    itemsSection(),
    others.filter(({ isDetail }) => isDetail).map((section) => sectionMarkup(section)),
  );
  const data = [
    dataBlock('grid-data', grid),
    details.map((detail, index) => dataBlock(`item-${index}`, detail)),
  ];
  const body = tag('body', {}, masthead(report), main, data, tag('script', {}, script));

  return `<!doctype html>\n${tag('html', { lang: 'en' }, head(report, script), body).source}\n`;
}
