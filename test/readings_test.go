package test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

const readingsConfig = `parsers:
  wide: {readings: {timestamp: {columns: [time], order: oldest_first}}}
  long: {extends: wide, readings: {layout: long, name_column: what, value_column: value}}
feeds:
  - {name: wide, match: wide.csv, parser: wide, timezone: %[1]s, instrument: {name: PZ1}}
  - {name: long, match: long.csv, parser: long, timezone: %[1]s, instrument: {name: PZ1}}`

func TestReadingsSurviveAKill(t *testing.T) {
	const points = 30_000
	t.Parallel()
	for layout, shape := range map[string]struct{ header, point string }{
		"wide": {"time,level,flow\n", "%[1]s,%[2]d,%[2]d\n"},
		"long": {"time,what,value\n", "%[1]s,level,%[2]d\n%[1]s,flow,%[2]d\n"},
	} {
		t.Run(layout, func(t *testing.T) {
			b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: fmt.Sprintf(readingsConfig, "UTC")})
			content := []byte(shape.header)
			for i := range points {
				content = fmt.Appendf(content, shape.point, time.Unix(1.7e9+int64(i), 0).UTC().Format(time.DateTime), i)
			}
			b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgs = 6 })
			killed := b.Worker()
			b.Upload(layout+".csv", content)
			awaitMessages(t, b, 6)
			killed.Kill()
			b.Output(asCreated)
			b.Worker()
			load := b.ExpectOnce(map[string]int{layout + ".csv": points})[testbed.Source(layout+".csv")][0]
			testbed.Equal(t, "writers", len(load.Attempts), 2)
			rows := decode[struct{ Level, Flow float64 }](t, b.Run("read", "--format", "ndjson"))
			testbed.Equal(t, "points", len(rows), points)
			for i, row := range rows {
				testbed.Equal(t, "the point", [2]float64{row.Level, row.Flow}, [2]float64{float64(i), float64(i)})
			}
		})
	}
}

func TestReadingsGrow(t *testing.T) {
	b := newBed(t, testbed.Options{Config: fmt.Sprintf(readingsConfig, "Europe/Berlin")})
	b.Worker()
	content := "time,level\n2025-10-26 01:30,0\n"
	for i, clock := range []string{"02:00", "02:30", "02:00", "02:30", "03:00"} {
		content += fmt.Sprintf("2025-10-26 %s,%d\n", clock, i+1)
		b.Load("wide.csv", content)
	}
	testbed.Equal(t, "through the repeated hour", column(t, b, "timestamp", "--feed", "wide"),
		`"2025-10-25T23:30:00Z" "2025-10-26T00:00:00Z" "2025-10-26T00:30:00Z" "2025-10-26T01:00:00Z" "2025-10-26T01:30:00Z" "2025-10-26T02:00:00Z"`)

	content = "time,what,value\n2025-06-01 10:00,level,1\n2025-06-01 10:00,flow,2\n2025-06-01 11:00,level,3\n"
	b.Load("long.csv", content)
	b.Load("long.csv", content+"2025-06-01 11:00,flow,4\n")
	testbed.Equal(t, "in the middle of a point", story(b, "long.csv"), "1 ok 2; 2 ok 2 replaces 1")
	testbed.Equal(t, "flows", len(decode[struct{ Flow float64 }](t, b.Run("read", "--feed", "long", "--format", "ndjson"))), 2)
	testbed.Contains(t, column(t, b, "flow", "--feed", "long"), "2", "4")
}
