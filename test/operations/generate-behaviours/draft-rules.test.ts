import { expect, test } from '@jest/globals';
import { distinctDrafts } from '../../../lib/operations/generate-behaviours/draft-rules.js';

test('drafts lose those that mean the same as another, and never share an id', () => {
  const configured = [{ id: 'tests', ran: 'npm test' }];
  const drafts = [
    { id: 'runs-tests', ran: 'npm test' },
    { id: 'tests', ran: 'pytest' },
    { id: 'tests.2', ran: 'go test' },
    { id: 'again', ran: 'pytest' },
  ];

  expect(distinctDrafts(drafts, configured)).toEqual([
    { id: 'tests.2', ran: 'pytest' },
    { id: 'tests.2.2', ran: 'go test' },
  ]);
});
