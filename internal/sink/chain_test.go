package sink

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/nats-io/nats-server/v2/server"
	"pgregory.net/rapid"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/sink/stored"
	"arrowfeed/internal/testbed"
)

const maxPayload = 8 << 10

func openOutput(t *testing.T, maxPayload int32) *Output {
	cfg := config.Default()
	cfg.NATS.URL = testbed.Embedded(t, &server.Options{MaxPayload: maxPayload})
	client, err := topology.Connect(t.Context(), cfg.NATS, retry.Brief())
	testbed.Must(t, err)
	t.Cleanup(client.JS.Conn().Close)
	_, err = topology.Ensure(t.Context(), client, cfg)
	testbed.Must(t, err)
	output, err := Open(t.Context(), client, Options{Stream: cfg.Output.Stream})
	testbed.Must(t, err)
	return output
}

func join(output *Output, subject, attempt string, after Tail) *Chain {
	return output.Chain(Link{Subject: subject, Attempt: attempt, After: after, Stored: func(int64, time.Duration) {}})
}

// nested has one row for each length, with every kind of buffer that a cut has to slice.
func nested(t *testing.T, lengths ...int) arrow.Record {
	rows := make([]string, len(lengths))
	for i, length := range lengths {
		if rows[i] = "{}"; length > 0 {
			rows[i] = fmt.Sprintf(`{"text":%q,"flag":%t,"list":[%s{"word":"w%d"}]}`,
				strings.Repeat("x", length), length%3 == 0, strings.Repeat(`null,{"word":"ab"},`, length%4), i)
		}
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "text", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "flag", Type: arrow.FixedWidthTypes.Boolean, Nullable: true},
		{Name: "list", Type: arrow.ListOf(arrow.StructOf(arrow.Field{Name: "word", Type: arrow.BinaryTypes.String, Nullable: true})), Nullable: true},
	}, nil), strings.NewReader("["+strings.Join(rows, ",")+"]"))
	testbed.Must(t, err)
	return batch
}

func TestCutBatchesReadBackTheSame(t *testing.T) {
	output, loads := openOutput(t, maxPayload), 0
	rapid.Check(t, func(r *rapid.T) {
		loads++
		batch := nested(t, rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(0, 6500)), 1, 200).Draw(r, "lengths")...)
		subject, split := fmt.Sprint("batches.f.", loads), rapid.Int64Range(0, batch.NumRows()).Draw(r, "split")
		chain := join(output, subject, "a", Tail{})
		err := chain.Append(t.Context(), batch.NewSlice(0, split))
		end, endErr := chain.End(t.Context(), batch.NewSlice(split, batch.NumRows()), wire.EndOK, wire.Report{Notices: []string{strings.Repeat("n", 9000)}})
		if err != nil || endErr != nil || end.Report.Rows != batch.NumRows() {
			r.Fatal(err, endErr, end)
		}
		var rows int64
		for message, err := range output.client.Scan(t.Context(), jet.Range{Stream: output.stream, Subject: subject, Window: 8}) {
			envelope, pieces, decodeErr := stored.Decode(message)
			if err != nil || decodeErr != nil || envelope.FirstRow != rows {
				r.Fatal(err, decodeErr, envelope)
			}
			for ; pieces.Next(); rows += envelope.Rows {
				if want := batch.NewSlice(rows, rows+envelope.Rows); !array.RecordEqual(pieces.Record(), want) {
					r.Fatalf("got %v, want %v", pieces.Record(), want)
				}
			}
		}
		if rows != batch.NumRows() {
			r.Fatalf("read %d of %d rows", rows, batch.NumRows())
		}
	})
}

func TestOnlyAnotherAttemptsMessageFences(t *testing.T) {
	output, batch := openOutput(t, maxPayload), nested(t, 1)
	publish := func(attempt string) error {
		chain := join(output, "batches.f.load", attempt, Tail{})
		return errors.Join(chain.Append(t.Context(), batch), chain.Wait())
	}
	testbed.Must(t, publish("first"))
	testbed.Must(t, publish("first")) // as when the answer to a publish was lost
	if err := publish("second"); !errors.Is(err, jet.ErrConflict) {
		t.Errorf("the second attempt got %v", err)
	}
	if tail, err := output.Tail(t.Context(), "batches.f.load"); err != nil || tail.Sequence != 1 {
		t.Errorf("the tail is %+v, %v", tail, err)
	}
}

func TestLargeRowIsCopiedAtMostOnce(t *testing.T) {
	const size = 12 << 20
	row := nested(t, size)
	for limit, most := range map[int32]uint64{8 << 20: 2 * usualBytes, 16 << 20: size + 2*usualBytes} {
		chain := join(openOutput(t, limit), "batches.f.load", "a", Tail{})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := chain.Try(row)
		runtime.ReadMemStats(&after)
		_, refused := errors.AsType[*OversizeError](err)
		testbed.Equal(t, "refused", refused, limit < size)
		if took := after.TotalAlloc - before.TotalAlloc; took > most {
			t.Errorf("with room for %d bytes, a row of %d took %d", limit, size, took)
		}
		if kept := cap(bodies.Get().(*body).bytes); kept > 2*usualBytes {
			t.Errorf("a buffer of %d bytes is kept", kept)
		}
	}
}
