import { Option, type Command } from 'commander';
import { cellsAtATime, commaList, dollars, wholeNumber, withJson } from './arguments.js';
import { withGates } from './report-output.js';

export function withSetupFlags(command: Command): Command {
  return command
    .option('--skip <names>', 'components, or kinds of them, to leave out of every arm', commaList)
    .option('--allow-servers <names>', "the set-up's remote MCP servers that agents may reach", commaList);
}

/** The flags of every command that plans and runs a matrix. */
export function withRunFlags(command: Command): Command {
  command
    .optionsGroup('Items:')
    .option('--set <name|file>', 'a set of questions or tasks, Harbor tasks or SWE-bench rows')
    .addOption(new Option('--tier <tier>', 'a tier of coding tasks').choices(['quick', 'full']))
    .option('--full', 'the same as --tier full')
    .option('--dataset <name>', 'a public dataset')
    .addOption(
      new Option('--mode <mode>', "the dataset's selection (default: lite)").choices(['lite', 'full']),
    )
    .option('--data <dir>', "read the dataset's files, or the rows' clones, here instead of downloading them")
    .option('--skill <dir>', "a skill's own cases and triggers, with it and without")
    .option('--plugin <dir>', "a plugin's own cases, with it and without")
    .option('--only <ids>', 'only these items', commaList)
    .option('--except <ids>', 'all but these items', commaList)
    .option('--limit <n>', 'only the first n items', wholeNumber)
    .option('--allow-network', 'give Harbor tasks the network that they ask for')
    .option('--allow-env <names>', 'your variables that Harbor tasks may read', commaList);

  command
    .optionsGroup('Groups:')
    .option('--arms <names>', 'arms, with commas between them', commaList)
    .option('--agents <names>', 'agents', commaList)
    .option('--models <names>', 'models', commaList)
    .option('--reps <n>', 'repetitions of each cell', wholeNumber)
    .option('--commit <rev>', 'the commit to measure (default: HEAD)')
    .option('--against <rev>', "compare the working tree's set-up with this revision's");
  withSetupFlags(command);

  command
    .optionsGroup('Money:')
    .option('--budget <usd>', 'the hard cap, in dollars', dollars)
    .option('--max-cells <n>', 'refuse a run with more cells; with --allow-partial, stop there', wholeNumber)
    .option('--allow-partial', 'start although the run is projected to pass its cap')
    .option('--until-decided', 'stop as soon as every comparison is decided, or its limits are settled')
    .option('--login', 'run Claude Code or Codex on your own login')
    .option('--yes', 'do not ask before spending');

  withGates(command.optionsGroup('Gates:'));

  return withJson(command.optionsGroup('Options:'))
    .option('--run-id <id>', 'name the run; the same id again resumes it')
    .option('--concurrency <n>', 'the most cells at a time (default: 4)', cellsAtATime)
    .option('--preflight-only', 'check everything and stop before any spend')
    .option('--no-judge', 'call no judge')
    .option('--no-behaviours', 'look for no behaviour')
    .option('--no-baseline', 'measure no token baseline')
    .option('--baseline-reps <n>', 'samples for each token baseline (default: 3)', wholeNumber)
    .option('--no-sandbox', 'run agents unconfined; the run is marked as not for publication')
    .option('--detach', 'start the run and return');
}
