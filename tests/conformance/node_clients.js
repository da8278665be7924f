// Makes calls with the openai, anthropic, stripe and gRPC clients, side by side.
// Reads a JSON list of jobs from standard input, and prints a JSON list of what happened.
import { subscribe } from 'node:diagnostics_channel';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import Stripe from 'stripe';

import { grpcCall } from './grpc_client.js';

const apiKey = 'dummy';
const timeout = 1000;
// So that one call's first use of a library does not delay the others.
const STAGGER_MS = 150;

const makers = {
  grpc: grpcCall,
  openai({ url, method }) {
    const client = new OpenAI({ baseURL: url, apiKey, timeout });
    return { call: () => (method === 'GET' ? client.get('/') : client.post('/', { body: {} })) };
  },
  anthropic({ url }) {
    const client = new Anthropic({ baseURL: url, apiKey, timeout });
    const messages = [{ role: 'user', content: 'hello' }];
    return { call: () => client.messages.create({ model: 'dummy', max_tokens: 1, messages }) };
  },
  stripe({ port, method }) {
    const options = { host: '127.0.0.1', port, protocol: 'http', timeout, telemetry: false };
    const { customers } = new Stripe(apiKey, options);
    return { call: () => (method === 'GET' ? customers.retrieve('dummy') : customers.create()) };
  },
};

const refusalsByPort = new Map();
subscribe('net.client.socket', ({ socket }) => {
  socket.on('error', ({ code, port }) => {
    if (code === 'ECONNREFUSED') refusalsByPort.set(port, (refusalsByPort.get(port) ?? 0) + 1);
  });
});

async function timed({ call, observed }, { port }, turn) {
  await sleep(turn * STAGGER_MS);
  const start = performance.now();
  const succeeded = await call().then(
    () => true,
    () => false,
  );
  const seconds = (performance.now() - start) / 1000;
  return { seconds, succeeded, connects: refusalsByPort.get(port) ?? 0, ...observed?.() };
}

const jobs = await json(process.stdin);
const calls = await Promise.all(jobs.map((job) => makers[job.client](job)));
const results = await Promise.all(calls.map((call, i) => timed(call, jobs[i], i)));
// Connections to a mock that hangs would keep the process alive.
process.stdout.write(JSON.stringify(results), () => process.exit(0));
