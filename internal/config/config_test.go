package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const buckets = "s3: {buckets: [landing]}\n"

func parseText(t *testing.T, text string) Config {
	t.Helper()
	cfg, err := Parse(Default(), "test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestExamplesAreValid(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "example")
	examples, _ := filepath.Glob("../../configs/*.yaml")
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for _, path := range examples {
		if _, err := Load(path); err != nil {
			t.Error(err)
		}
	}
}

func TestAllProblemsComeWithTheirLines(t *testing.T) {
	_, err := Parse(Default(), "test.yaml", []byte(`nats:
  uri: nats://host
events: {ack_wait: 30}
concurrency: many
output:
  compression: brotli
  prefix: "a.>"
parsers:
  base:
    columns:
      - name: a
        type: money
  child: {extends: base, delimeter: ";"}
  loop: {extends: loop}
feeds:
  - {name: a.b, parser: absent}
  - name: c
    match: "[a"
    timezone: Mars/Olympus
    instrument: {name: x}
memory: ${ARROWFEED_TEST_UNSET}
`))
	invalid, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatal(err)
	}
	var got []string
	for _, p := range invalid.Problems {
		got = append(got, fmt.Sprint(p.Line, " ", p.Key))
	}
	want := []string{
		"1 s3.buckets", "2 nats.uri", "3 events.ack_wait", "4 concurrency", "6 output.compression", "7 output.prefix",
		"12 parsers.base.columns[0].type", "13 parsers.child.delimeter", "14 parsers.loop.extends",
		"16 feeds[0].name", "16 feeds[0].parser", "18 feeds[1].match", "19 feeds[1].timezone", "20 feeds[1].instrument", "21 memory",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q\n%v", got, want, err)
	}
}

func TestBadYAMLIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, text := range []string{
		"nats: {password: hunter2, url: [}\n", buckets + "nats: {password: hunter2}\nnats: {}\n", "hunter2", buckets + "---\n" + buckets,
		buckets + "nats: &a {<<: *a}\n", buckets + "nats: *absent\n", buckets + "nats: {url: 'nats://u:hunter2@host:port'}\n", "",
	} {
		if _, err := Parse(Default(), "test.yaml", []byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestVariablesAreValuesAndNeverYAML(t *testing.T) {
	t.Setenv("SECRET", "a: b\n# ${SLOTS}")
	t.Setenv("SLOTS", "3")
	cfg := parseText(t, buckets+"concurrency: ${SLOTS}\nmemory: 1GiB\nevents:\nnats:\n  user: $${SLOTS}$x\n  password: ${SECRET}\n")
	if cfg.Concurrency != 3 || cfg.NATS.Password != "a: b\n# ${SLOTS}" || cfg.NATS.User != "${SLOTS}$x" || cfg.Memory.Size != 1<<30 || cfg.Events.AckWait != 30*time.Second {
		t.Errorf("got %+v", cfg)
	}
}

func TestExtendsAndFeedOverrides(t *testing.T) {
	cfg := parseText(t, buckets+`parsers:
  long:
    extends: wide
    missing: NULL
    header_row: ~
    delimiter: tab
    readings: {layout: long, name_column: what, value_column: 4, instrument: {name: PZ1}}
  wide: &shared
    header_row: 2
    delimiters: [comma, ";"]
    missing: [-999.0, NAN]
    timezone: +01:00
    readings: {timestamp: {columns: [date, time]}, instrument: {column: sensor}}
  copy: {<<: *shared, header_row: 3}
feeds:
  - {name: a, match: "a/**", parser: long}
  - {name: b, match: "b/*.csv", parser: wide, timezone: Europe/Berlin, instrument: {name: B}}
  - {name: c, parser: copy}
`)
	const timestamp = `"timestamp":{"columns":["date","time"]}`
	for key, want := range map[string]string{
		"a/x/y": `{"delimiter":"tab","timezone":"+01:00","missing":["NULL"],"readings":{"layout":"long",` + timestamp +
			`,"instrument":{"name":"PZ1"},"name_column":"what","value_column":"4"}}`,
		"b/x.csv":   `{"delimiters":["comma",";"],"header_row":2,"timezone":"Europe/Berlin","missing":["-999.0","NAN"],"readings":{` + timestamp + `,"instrument":{"name":"B"}}}`,
		"b/x/y.csv": `{"delimiters":["comma",";"],"header_row":3,"timezone":"+01:00","missing":["-999.0","NAN"],"readings":{` + timestamp + `,"instrument":{"column":"sensor"}}}`,
	} {
		feed, err := cfg.Route("landing", key)
		if got, _ := json.Marshal(feed.Settings); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v\nwant %s", key, got, err, want)
		}
	}
	if got := cfg.Parsers["wide"].Readings.Instrument; got.Name != "" {
		t.Errorf("a feed changed its parser's instrument to %+v", got)
	}
}
