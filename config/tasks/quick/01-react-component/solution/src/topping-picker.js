import { createElement, useState } from 'react';

export function ToppingPicker({ toppings, max, initial = [], onChange }) {
  const [chosen, setChosen] = useState(initial);

  function toggle(topping) {
    const next = toppings.filter((name) => (name === topping) !== chosen.includes(name));
    setChosen(next);
    onChange?.(next);
  }

  const buttons = toppings.map((topping) => {
    const isChosen = chosen.includes(topping);
    const disabled = !isChosen && chosen.length >= max;
    const props = { key: topping, type: 'button', 'aria-pressed': isChosen, disabled };
    return createElement('button', { ...props, onClick: () => toggle(topping) }, topping);
  });

  return createElement(
    'div',
    { role: 'group', 'aria-label': 'Toppings' },
    buttons,
    createElement('p', { role: 'status' }, `${chosen.length} of ${max} chosen`),
  );
}
