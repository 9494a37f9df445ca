"""Prints rows as they arrive, and then how their load ended.

pip install nats-py pyarrow
python subscriber.py nats://127.0.0.1:4222 'batches.orders.>'
"""

import asyncio
import json
import sys

import nats
import pyarrow.ipc


def show(data, headers):
    for row in pyarrow.ipc.open_stream(data).read_all().to_pylist():
        print(json.dumps(row, default=str), flush=True)
    if end := headers.get("Arrowfeed-End"):
        print(headers["Arrowfeed-Source"], "ended", end, headers["Arrowfeed-Report"], flush=True)


async def subscribe(url, subject):
    connection = await nats.connect(url)
    subscription = await connection.jetstream().subscribe(subject, stream="BATCHES", ordered_consumer=True)
    async for message in subscription.messages:
        show(message.data, message.headers)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: subscriber.py NATS_URL SUBJECT")
    asyncio.run(subscribe(*sys.argv[1:]))
