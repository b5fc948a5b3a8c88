import { createApp } from './src/app.js';
import { openShed } from './src/shed.js';

const { PORT = 3000, DATA_FILE = 'shed.json' } = process.env;

createApp(openShed(DATA_FILE)).listen(Number(PORT), '127.0.0.1', () => {
  console.log(`The shed is open at http://127.0.0.1:${PORT}`);
});
