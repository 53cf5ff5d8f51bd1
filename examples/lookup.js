import { connect } from 'blindfetch/client';

const url = process.argv[2] ?? 'http://127.0.0.1:8080';
const parts = await connect(url, 'parts', { token: process.env.BLINDFETCH_READ_TOKEN });

const result = await parts.get('A1');
console.log(result.found ? result.value : 'absent');

// The server sees four lookups, however few keys there are.
console.log(await parts.getMany(['007', 'Z9'], { padTo: 4 }));
await parts.close();
