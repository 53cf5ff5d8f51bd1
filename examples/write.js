import { Admin } from 'blindfetch/client';

const url = process.argv[2] ?? 'http://127.0.0.1:8080';
const admin = new Admin(url, process.env.BLINDFETCH_ADMIN_TOKEN ?? '');
await admin.check();
await admin.put('parts', 'A3', 'washer');
await admin.delete('parts', 'A2');

const { records } = await admin.write('parts', [
  { key: 'A4', value: 'rivet' },
  { key: 'A3', delete: true },
]);
console.log(`${records} records`);
