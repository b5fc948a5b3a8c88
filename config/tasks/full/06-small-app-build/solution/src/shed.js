import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function required(text, message) {
  if (!text?.trim()) throw new Refusal(400, message);
  return text.trim();
}

export function openShed(file) {
  const data = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { lastId: 0, tools: [] };

  function save() {
    writeFileSync(`${file}.draft`, JSON.stringify(data));
    renameSync(`${file}.draft`, file);
  }

  function find(id) {
    const tool = data.tools.find((candidate) => String(candidate.id) === id);
    if (!tool) throw new Refusal(404, 'That tool is no longer on the list.');
    return tool;
  }

  function findInShed(id) {
    const tool = find(id);
    if (tool.borrower) throw new Refusal(409, `${tool.borrower} still has ${tool.name}.`);
    return tool;
  }

  return {
    tools: () => data.tools,

    add(typed) {
      const name = required(typed, 'Give the tool a name.');
      data.tools.push({ id: ++data.lastId, name, borrower: null });
      save();
    },

    lend(id, borrower) {
      findInShed(id).borrower = required(borrower, 'Say who is borrowing it.');
      save();
    },

    return(id) {
      const tool = find(id);
      if (!tool.borrower) throw new Refusal(409, `${tool.name} is already in the shed.`);
      tool.borrower = null;
      save();
    },

    delete(id) {
      data.tools.splice(data.tools.indexOf(findInShed(id)), 1);
      save();
    },
  };
}
