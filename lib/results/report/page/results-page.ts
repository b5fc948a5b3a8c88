import { pick, uniqBy } from 'es-toolkit';
import { known } from '../../../base/lists.js';
import { namedGroups, type GroupIdentity } from '../../../domain/pairs.js';
import type { Plan } from '../../../domain/plan.js';
import type { Row } from '../../../domain/row.js';
import type { RunData } from '../../../storage/runs/run-store.js';
import { tagsOf } from '../../analysis/cell-tags.js';
import { countedScore } from '../../analysis/cells.js';
import type { RunComparison } from '../../analysis/compare-runs.js';
import { labeller } from '../../analysis/labeller.js';
import { nameAcrossRuns } from '../../analysis/matching-groups.js';
import type { Report } from '../../analysis/report.js';
import { chartsOf } from '../charts/charts.js';
import { differences } from '../charts/differences.js';
import { svgOf, type Chart } from '../charts/frame.js';
import { comparisonDocument } from '../comparison-document.js';
import type { ReportDocument } from '../document.js';
import { withLabels } from '../labels.js';
import { CAUSES, leadOf } from '../lead.js';
import { CAVEATS, reportDocument, runSummaryLine } from '../report-document.js';
import type { CellTable, PageChart, PageItem, ResultsPage } from './data.js';

export function pageChart(chart: Chart): PageChart {
  return { title: chart.title, caption: chart.caption, svg: svgOf(chart).source };
}

const pageItem = ({ id, cls, label, prompt }: PageItem): PageItem => ({ id, cls, label, prompt });

const pageGroup = (group: ResultsPage['groups'][number]) =>
  pick(group, ['arm', 'agent', 'model', 'label', 'run']);

/** `members` has each group's rows, in the order of the page's groups. */
function cellTable(items: PageItem[], members: Row[][]): CellTable {
  const positions = new Map(items.map(({ id }, index) => [id, index]));
  const numbers = new Map<string, number>();
  const numberOf = (tag: string) => {
    const number = numbers.get(tag) ?? numbers.size;
    numbers.set(tag, number);
    return number;
  };

  const entries = members.flatMap((rows, group) =>
    rows.map((row) => ({
      cell: row.cell,
      item: positions.get(row.id) ?? 0,
      group,
      tags: tagsOf(row).map(numberOf),
      rep: row.rep,
      outcome: row.outcome,
      score: countedScore(row),
      usd: row.cost_usd,
      tokens: row.total_tokens,
      seconds: row.wall_s,
      turns: row.num_turns,
    })),
  );
  return { tags: [...numbers.keys()], entries };
}

const rowsOf = (rows: Row[], { arm, agent, model }: GroupIdentity) =>
  rows.filter((row) => row.arm === arm && row.agent === agent && row.model === model);

export function runCells(plan: Plan, rows: Row[]): CellTable {
  return cellTable(
    plan.items,
    plan.groups.map((group) => rowsOf(rows, group)),
  );
}

/** The page sets the causes and the caveats apart from the other sections. */
function sectionsOf({ sections }: ReportDocument): Pick<ResultsPage, 'causes' | 'caveats' | 'sections'> {
  const titled = (wanted: string) => sections.find(({ title }) => title === wanted) ?? null;
  const [causes, caveats] = [titled(CAUSES), titled(CAVEATS)];
  return {
    causes,
    caveats,
    sections: sections.filter((section) => section !== causes && section !== caveats),
  };
}

export function runPage(whole: Report, { plan, rows }: Pick<RunData, 'plan' | 'rows'>): ResultsPage {
  const report = withLabels(whole);
  const groups = namedGroups(plan);
  const label = labeller(groups);

  return {
    title: `${plan.source.name}: ${plan.id}`,
    summary: runSummaryLine(report),
    lead: leadOf(report),
    ...sectionsOf(reportDocument(report)),
    charts: chartsOf(report).map(pageChart),
    groups: groups.map((group) => pageGroup({ ...group, label: label(group.name), run: plan.id })),
    items: plan.items.map(pageItem),
    cells: runCells(plan, rows),
  };
}

/** The groups that were compared, each with its rows. */
export function comparedGroups({ tables }: RunComparison, before: RunData, after: RunData) {
  const find = ({ plan, rows }: RunData, label: string) =>
    namedGroups(plan)
      .filter((group) => nameAcrossRuns(plan, group) === label)
      .map((group) => ({ ...group, label, run: plan.id, rows: rowsOf(rows, group) }));

  return uniqBy(
    tables.flatMap((table) => [...find(before, table.before), ...find(after, table.after)]),
    ({ label }) => label,
  );
}

export function comparisonPage(comparison: RunComparison, before: RunData, after: RunData): ResultsPage {
  const groups = comparedGroups(comparison, before, after);
  const items = uniqBy([...after.plan.items, ...before.plan.items], ({ id }) => id).map(pageItem);

  return {
    title: `${after.plan.id} against ${before.plan.id}`,
    summary:
      before.plan.id === after.plan.id
        ? 'Two groups of one run.'
        : 'Two runs are made at different times, so a change at the provider can pass for a difference.',
    lead: leadOf(comparison),
    // The page's own list of items takes the place of these tables.
    ...sectionsOf(comparisonDocument({ ...comparison, tables: [] })),
    charts: known([differences(comparison.comparisons, comparison.margin)]).map(pageChart),
    groups: groups.map(pageGroup),
    items,
    cells: cellTable(
      items,
      groups.map(({ rows }) => rows),
    ),
  };
}
