package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
	"arrowfeed/internal/testbed"
)

const formatRows = 40_000

func minute(n int) string { return time.Unix(1_780_000_000+60*int64(n), 0).UTC().Format(time.DateTime) }

func eachRow(format string) []string {
	rows := make([]string, formatRows)
	for n := range rows {
		rows[n] = fmt.Sprintf(format, minute(n), n)
	}
	return rows
}

func offline(t *testing.T, path string, args ...string) string {
	t.Helper()
	p := testbed.Start(t, nil, testbed.Build(t, ""), append([]string{"parse", path, "--format", "ndjson"}, args...)...)
	testbed.Equal(t, "exit code", p.ExitCode(t), 0)
	return p.Output()
}

// loadWithAKill lets a worker fill an output stream that has room for part of a file, kills it, and has another finish.
func loadWithAKill(t *testing.T, config, content string) (rows string) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload, Config: config})
	b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgs = 5 })
	killed := b.Worker()
	b.Upload("a", []byte(content))
	awaitMessages(t, b, 5)
	killed.Kill()
	b.Output(func(c *jetstream.StreamConfig) { c.MaxMsgs = -1 })
	b.Worker()
	b.Settle()
	loads := b.Loads()[testbed.Source("a")]
	testbed.Equal(t, "loads, their writers and their rows", fmt.Sprint(len(loads), len(loads[0].Attempts), loads[0].Rows), fmt.Sprint(1, 2, formatRows))
	return b.Run("read", "--format", "ndjson")
}

func TestEveryFormatSurvivesAKill(t *testing.T) {
	t.Parallel()
	table := "at,count,note\n" + strings.Join(eachRow("%s,%d,row %[2]d\n"), "")
	want := offline(t, file(t, []byte(table)))
	records := eachRow(`{"at":"%s","count":%d,"note":"row %[2]d"}`)
	for name, content := range map[string]string{
		"csv":      table,
		"ndjson":   strings.Join(records, "\n"),
		"array":    "[" + strings.Join(records, ",") + "]",
		"workbook": xlsxtest.Workbook(t, xlsxtest.Sheet("at|count|note")+xlsxtest.Sheet(eachRow("%s|%d|row %[2]d")...)),
	} {
		t.Run(name, func(t *testing.T) {
			testbed.Equal(t, "read gives the table", loadWithAKill(t, "", content) == want, true)
			testbed.Equal(t, "parse gives the table", offline(t, file(t, []byte(content))) == want, true)
		})
	}
}

func readingsConfig(keys string) string {
	return "parsers: {p: {readings: {instrument: {name: A}, " + keys + "}}}\nfeeds: [{name: f, parser: p, timezone: Europe/Berlin}]"
}

const longLayout = "layout: long, name_column: what, value_column: value"

func TestReadingsSurviveAKill(t *testing.T) {
	t.Parallel()
	wide := "at,p,q\n" + strings.Join(eachRow("%sZ,%d,%[2]d.5\n"), "")
	long := "at,what,value\n" + strings.Join(append(eachRow("%sZ,p,%d\n"), eachRow("%sZ,q,%d.5\n")...), "")
	want := offline(t, file(t, []byte(wide)), "--set", "readings.instrument.name=A")
	for keys, content := range map[string]string{"layout: wide": wide, longLayout: long} {
		t.Run(keys[:12], func(t *testing.T) {
			testbed.Equal(t, "read gives each point once", loadWithAKill(t, readingsConfig(keys), content) == want, true)
		})
	}
}

func TestReadingsThatGrow(t *testing.T) {
	t.Parallel()
	const want = `"2025-10-25T23:00:00Z" "2025-10-25T23:30:00Z" "2025-10-26T00:00:00Z" "2025-10-26T00:30:00Z" "2025-10-26T01:00:00Z" "2025-10-26T01:30:00Z" "2025-10-26T02:00:00Z"`
	for _, tt := range []struct{ keys, header, point string }{
		{"layout: wide", "at,p,q\n", "2025-10-26 %s,%d,%[2]d\n"},
		{longLayout, "at,what,value\n", "2025-10-26 %s,p,%d\n2025-10-26 %[1]s,q,%[2]d\n"},
	} {
		t.Run(tt.keys[:12], func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: readingsConfig(tt.keys)})
			b.Worker()
			content := tt.header
			for i, clock := range strings.Fields("01:00 01:30 02:00 02:30 02:00 02:30 03:00") {
				for line := range strings.Lines(fmt.Sprintf(tt.point, clock, i)) {
					content += line
					b.Load("a", content)
				}
			}
			testbed.Equal(t, "instants", column(t, b, "timestamp"), want)
			testbed.Equal(t, "values", column(t, b, "q"), "0 1 2 3 4 5 6")
			stored := 0
			for _, load := range b.Loads()[testbed.Source("a")] {
				stored += load.Rows
			}
			// A point that was cut in half has to be replaced; whole rows never are.
			testbed.Equal(t, "no row was stored twice", stored == 7, tt.keys != longLayout)
		})
	}
}

func TestTheWorkedParsersReadTheirSamples(t *testing.T) {
	t.Parallel()
	once := dev(t, "../configs/samples", "--config", "../configs/readings.yaml", "--once", "--format", "ndjson")
	testbed.Equal(t, "exit code", once.ExitCode(t), 0)
	testbed.Contains(t, once.Output(),
		`{"timestamp":"2025-10-26T01:00:00Z","instrument":"north","pressure":101.5,"temperature":9.2,"_rescued":null}`,
		`{"timestamp":"2026-03-14T06:00:00Z","instrument":"W1","level":2.430,"pump":"on","_rescued":null}`,
		`{"timestamp":"2026-07-01T11:10:00Z","instrument":"mast-1","variable":"AirTemp","value":21.7,"text":null,"unit":"Deg C","_rescued":null}`)
}
