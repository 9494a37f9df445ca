package main

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/csv"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/nats-io/nats.go"
)

const stockChunkRows = 8192

// publishBatches is the stock pipeline: what arrow-go's own CSV reader and IPC writer give.
func publishBatches(body io.Reader, to *publisher) error {
	batches := csv.NewInferringReader(body, csv.WithHeader(true), csv.WithChunk(stockChunkRows), csv.WithNullReader(true, ""))
	defer batches.Release()
	var buffer bytes.Buffer
	for batches.Next() {
		if err := publishBatch(batches.Record(), &buffer, to); err != nil {
			return err
		}
	}
	return batches.Err()
}

// publishBatch halves a batch that is too large for a message, as those of wide files are.
func publishBatch(batch arrow.Record, buffer *bytes.Buffer, to *publisher) error {
	buffer.Reset()
	writer := ipc.NewWriter(buffer, ipc.WithSchema(batch.Schema()))
	if err := errors.Join(writer.Write(batch), writer.Close()); err != nil {
		return err
	}
	rows := batch.NumRows()
	err := to.publish(buffer.Bytes())
	if !errors.Is(err, nats.ErrMaxPayload) || rows == 1 {
		return err
	}
	if err := publishBatch(batch.NewSlice(0, rows/2), buffer, to); err != nil {
		return err
	}
	return publishBatch(batch.NewSlice(rows/2, rows), buffer, to)
}
