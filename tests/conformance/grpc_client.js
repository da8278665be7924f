// A grpc-js call, and the bare HTTP/2 mock on 127.0.0.1 that it goes to.
import { once } from 'node:events';
import http2 from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';

import grpc from '@grpc/grpc-js';

const HEAD = { ':status': 200, 'content-type': 'application/grpc' };
const ONE_BYTE_MESSAGE = [0, 0, 0, 0, 1, 0];

const failWith = (code, extra) => (stream) =>
  stream.respond({ ...HEAD, 'grpc-status': code, ...extra }, { endStream: true });

const behaviours = {
  close_after_read: (stream, socket) => socket.destroy(),
  hang() {},
  async drip_body(stream) {
    stream.respond(HEAD, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': grpc.status.OK }));
    for (const byte of ONE_BYTE_MESSAGE) {
      await sleep(400);
      stream.write(Buffer.of(byte));
    }
    stream.end();
  },
  UNAVAILABLE: failWith(grpc.status.UNAVAILABLE),
  INVALID_ARGUMENT: failWith(grpc.status.INVALID_ARGUMENT),
  RESOURCE_EXHAUSTED_pushback_1000ms: failWith(grpc.status.RESOURCE_EXHAUSTED, {
    'grpc-retry-pushback-ms': '1000',
  }),
};

async function startMock(behaviour) {
  const mock = { requests: 0 };
  const server = http2.createServer();
  let newestSocket;
  server.on('connection', (socket) => (newestSocket = socket));
  server.on('stream', (stream) => {
    // The client gives up in many cases, which is no fault of the mock.
    stream.on('error', () => {});
    stream.resume().on('end', () => {
      mock.requests++;
      behaviours[behaviour](stream, newestSocket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.port = server.address().port;
  return mock;
}

function serviceConfig(has, number) {
  const maxAttempts = number(/maxAttempts=(\d+)/);
  const method = { name: [{}] };
  if (has('retryPolicy')) {
    method.retryPolicy = {
      maxAttempts,
      initialBackoff: '0.1s',
      backoffMultiplier: 2,
      maxBackoff: '1s',
      retryableStatusCodes: ['UNAVAILABLE', 'RESOURCE_EXHAUSTED'],
    };
  }
  if (has('hedgingPolicy')) {
    const nonFatalStatusCodes = ['UNAVAILABLE'];
    method.hedgingPolicy = { maxAttempts, hedgingDelay: '0.2s', nonFatalStatusCodes };
  }
  const throttling = { retryThrottling: { maxTokens: 10, tokenRatio: 0.1 } };
  return { methodConfig: [method], ...(has('retryThrottling') && throttling) };
}

export async function grpcCall({ behaviour, clauses, port }) {
  const setup = clauses.join('; ');
  const number = (pattern) => Number(pattern.exec(setup)?.[1] ?? 1);
  const mock = behaviour === 'refuse' ? { port, requests: 0 } : await startMock(behaviour);
  const client = new grpc.Client(`ipv4:127.0.0.1:${mock.port}`, grpc.credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    'grpc.service_config': JSON.stringify(serviceConfig((word) => setup.includes(word), number)),
  });
  const asIs = (bytes) => bytes;
  const callOnce = () =>
    new Promise((resolve) => {
      const deadline = Date.now() + 1000 * number(/deadline (\d+)s/);
      client.makeUnaryRequest('/mock.Mock/Call', asIs, asIs, Buffer.of(0), { deadline }, resolve);
    });
  return {
    async call() {
      let error;
      for (let i = 0; i < number(/(\d+) calls in sequence/); i++) error = await callOnce();
      if (error) throw error;
    },
    // A channel reconnects on a schedule of its own, so its connections are not attempts.
    observed: () => ({ requests: mock.requests, connects: null }),
  };
}
