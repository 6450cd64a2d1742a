// Calls graphinfo through stock gRPC stubs: node main.js ADDRESS

import path from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const CHUNK_BYTES = 1 << 20;

const definition = protoLoader.loadSync(
  ["graphinfo/v1/datasets.proto", "graphinfo/v1/estimators.proto"],
  {
    includeDirs: [path.join(import.meta.dirname, "../../../proto")],
    defaults: true, // Otherwise a result of exactly 0 reads as undefined.
  },
);
const { Datasets, Estimators } =
  grpc.loadPackageDefinition(definition).graphinfo.v1;

// By the Box-Muller transform.
function gaussian(length) {
  return Array.from({ length }, () => {
    const radius = Math.sqrt(-2 * Math.log(1 - Math.random()));
    return radius * Math.cos(2 * Math.PI * Math.random());
  });
}

function* chunks(values, shape) {
  const data = Buffer.alloc(8 * values.length);
  values.forEach((value, i) => data.writeDoubleLE(value, 8 * i));
  yield { layout: { shape, dtype: "DATA_TYPE_FLOAT64" } };
  for (let start = 0; start < data.length; start += CHUNK_BYTES) {
    yield { data: data.subarray(start, start + CHUNK_BYTES) };
  }
}

// Stores a row-major table on the server and resolves to its id.
function upload(datasets, values, shape, options) {
  return new Promise((resolve, reject) => {
    const call = datasets.upload(options, (error, reply) =>
      error ? reject(error) : resolve(reply.datasetId),
    );
    Readable.from(chunks(values, shape)).pipe(call);
  });
}

const address = process.argv[2];
if (!address) {
  console.error("usage: node main.js ADDRESS");
  process.exit(2);
}
const credentials = grpc.credentials.createInsecure();
const datasets = new Datasets(address, credentials);
const estimators = new Estimators(address, credentials);
const entropy = promisify(estimators.entropy).bind(estimators);

const withToken = (options, next) =>
  new grpc.InterceptingCall(next(options), {
    start(metadata, listener, proceed) {
      metadata.set("authorization", `Bearer ${process.env.GRAPHINFO_TOKEN}`);
      proceed(metadata, listener);
    },
  });

// The server stops computing when the deadline passes.
const options = { deadline: Date.now() + 60_000, interceptors: [withToken] };

// A small array travels in the request.
const x = { shape: [10_000, 2], values: gaussian(10_000 * 2) };
const inline = await entropy({ x }, options);
console.log(`inline: ${inline.value.toFixed(4)} nats`);

// A large one is uploaded once, and then named in any number of calls.
const large = gaussian(200_000 * 3);
const datasetId = await upload(datasets, large, [200_000, 3], options);
const uploaded = await entropy({ x: { datasetId } }, options);
console.log(`uploaded: ${uploaded.value.toFixed(4)} nats`);

// Bad input gets INVALID_ARGUMENT, with a message fit to show a user.
try {
  await entropy({ x: { values: [1, 2, NaN, 4] } }, options);
} catch (error) {
  if (error.code !== grpc.status.INVALID_ARGUMENT) throw error;
  console.log(`refused: ${error.details}`);
}
