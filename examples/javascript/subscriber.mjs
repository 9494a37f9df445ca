// Prints rows as they arrive, and then how their load ended.
//
//   npm ci && node subscriber.mjs nats://127.0.0.1:4222 'batches.orders.>'
import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { tableFromIPC } from "apache-arrow";

const [url, subject] = process.argv.slice(2);
if (!subject) {
  console.error("usage: subscriber.mjs NATS_URL SUBJECT");
  process.exit(1);
}

// An int64 arrives as a BigInt, which JSON has no form for and a Number would round.
const exact = (_, value) => (typeof value === "bigint" ? String(value) : value);

const connection = await connect({ servers: url });
const consumer = await jetstream(connection).consumers.get("BATCHES", { filter_subjects: [subject] });
for await (const { data, headers } of await consumer.consume({ max_messages: 16 })) {
  for (const row of tableFromIPC(data)) {
    console.log(JSON.stringify(row, exact));
  }
  if (headers.has("Arrowfeed-End")) {
    console.log(headers.get("Arrowfeed-Source"), "ended", headers.get("Arrowfeed-End"), headers.get("Arrowfeed-Report"));
  }
}
