import { createRouter } from 'blindfetch/server';
import express from 'express';

const lookups = await createRouter({ data: 'data' });

const app = express();
app.use('/lookup', lookups);
app.use(express.json());

const server = app.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(JSON.stringify(server.address()));
});
process.once('SIGTERM', () => server.close(() => lookups.close()));
