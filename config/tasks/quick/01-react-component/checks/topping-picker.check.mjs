import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { parseHTML } from 'linkedom';
import { act, createElement, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { ToppingPicker } from '../src/topping-picker.js';

const { window, document } = parseHTML('<!doctype html><html><body></body></html>');
Object.assign(globalThis, { window, document, IS_REACT_ACT_ENVIRONMENT: true });

const MENU = Object.freeze(['Olives', 'Basil', 'Ham', 'Capers']);
const warnings = mock.method(console, 'error');

function render(props) {
  const container = document.body.appendChild(document.createElement('div'));
  const picker = createElement(ToppingPicker, { toppings: MENU, max: 2, ...props });
  act(() => createRoot(container).render(createElement(StrictMode, null, picker)));

  const buttons = () => [...container.querySelectorAll('button')];
  const named = (selector) => [...container.querySelectorAll(selector)].map((node) => node.textContent);
  return {
    named,
    click: (name) =>
      act(() =>
        buttons()
          .find((button) => button.textContent === name)
          .click(),
      ),
    chosen: () => named('button[aria-pressed="true"]'),
    disabled: () => named('button[disabled]'),
    status: () => named('[role="status"]').join(),
  };
}

test('starts with every topping shown and none chosen', () => {
  const picker = render();
  assert.deepEqual(picker.named('button[aria-pressed="false"]'), MENU);
  assert.equal(picker.status(), '0 of 2 chosen');
});

test('a click chooses and a second click removes', () => {
  const picker = render({ max: 3 });
  picker.click('Ham');
  assert.deepEqual(picker.chosen(), ['Ham']);
  assert.equal(picker.status(), '1 of 3 chosen');

  picker.click('Ham');
  assert.deepEqual(picker.chosen(), []);
});

test('at the limit only the other toppings are disabled', () => {
  const picker = render({ initial: Object.freeze(['Basil']) });
  picker.click('Capers');
  assert.deepEqual(picker.disabled(), ['Olives', 'Ham']);

  picker.click('Basil');
  assert.deepEqual(picker.disabled(), []);
  assert.deepEqual(picker.chosen(), ['Capers']);
});

test("reports each change once, in the menu's order", () => {
  const changes = [];
  const picker = render({ onChange: (names) => changes.push([...names]) });
  for (const name of ['Capers', 'Olives', 'Capers']) picker.click(name);
  assert.deepEqual(changes, [['Capers'], ['Olives', 'Capers'], ['Olives']]);
});

test('two pickers keep separate choices', () => {
  const [first, second] = [render(), render()];
  first.click('Ham');
  second.click('Basil');
  assert.deepEqual([first.chosen(), second.chosen()], [['Ham'], ['Basil']]);
});

test('no button submits a form', () => {
  assert.deepEqual(render().named('button[type="button"]'), MENU);
});

test('React logs no warning', () => {
  render().click('Ham');
  assert.deepEqual(
    warnings.mock.calls.map((call) => call.arguments[0]),
    [],
  );
});
