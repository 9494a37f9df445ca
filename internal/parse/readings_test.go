package parse

import (
	"fmt"
	"strings"
	"testing"
)

const berlin = "timezone=Europe/Berlin"

func readingsExamples() []example {
	const wide = "date;time;sensor;p;t\n13.01.2025;10:00;PZ1;1,5;7\n13.01.2025;10:00;PZ2;;8\n"
	const long = "at,sensor,what,value\n2025-01-01 10:00,A,p,1.5\n2025-01-01 11:00,A,p,2\n2025-01-01 10:00,B,p,3\n2025-01-01 10:00,A,t,7\n"
	const pivot = "readings={layout: long, name_column: what, value_column: 4, instrument: {column: sensor}"
	return []example{
		{name: "points", file: wide, set: list(berlin, "readings={timestamp: {columns: [date, 2], format: '%d.%m.%Y %H:%M'}, instrument: {column: sensor}}"),
			columns: "timestamp timestamp[us, tz=UTC], instrument string, p float64, t int64", rows: list("2025-01-13T09:00:00Z|PZ1|1.5|7", "2025-01-13T09:00:00Z|PZ2|∅|8"), notice: "none"},
		{name: "listed variables, with a prefix", file: wide, set: list("readings={instrument: {name: W}, prefix_variables: true, variables: [{column: 4, name: pressure, type: 'decimal(4,2)', unit: kPa}]}"),
			columns: "timestamp timestamp[us], instrument string, W_pressure decimal(4,2) (kPa)", rows: list("2025-01-13T10:00:00|W|1.50", "2025-01-13T10:00:00|W|∅"), notice: "they have no zone"},
		{name: "a prefix for each instrument", file: wide, set: list("readings={instrument: {column: sensor}, prefix_variables: true, variables: [{column: t}]}"),
			columns: "timestamp timestamp[us], instrument string, PZ1_t int64, PZ2_t int64", rows: list("2025-01-13T10:00:00|PZ1|7|∅", "2025-01-13T10:00:00|PZ2|∅|8")},
		{name: "the key is the instrument by default", file: towerFile, set: list("readings={variables: [{column: Level}]}"),
			columns: "timestamp timestamp[us], instrument string, Level float64 (m)", rows: list("2025-05-01T10:00:00|site/north/log.csv|1.25", "2025-05-01T11:00:00|site/north/log.csv|1.5")},
		{name: "part of the key", file: "at,v\n2025-01-01,1\n", set: list("readings.instrument.key=^site/([^/]+)/"), rows: list("2025-01-01T00:00:00|north|1")},
		{name: "a key that does not match", file: "at,v\n2025-01-01,1\n", set: list("readings.instrument.key=^well/(.+)"), fails: "does not name an instrument"},
		{name: "values", file: "at,p,id,state\n,kPa,,\n2025-01-01,0.1,9007199254740993,ok\n2025-01-02,NA,007,\n", set: list("readings={emit: values, instrument: {name: A}}"),
			columns: "timestamp timestamp[us], instrument string, variable string, value float64, text string, unit string",
			rows: list("2025-01-01T00:00:00|A|p|0.1|∅|kPa", "2025-01-01T00:00:00|A|id|9007199254740992.0|9007199254740993|∅", "2025-01-01T00:00:00|A|state|∅|ok|∅",
				"2025-01-02T00:00:00|A|p|∅|∅|kPa", "2025-01-02T00:00:00|A|id|∅|007|∅", "2025-01-02T00:00:00|A|state|∅|∅|∅")},
		{name: "values that must be numbers", file: "at;p\n2025-01-01;1,5\n2025-01-02;ERR\n", set: list("readings={emit: values, instrument: {name: A}, variables: [{column: p, type: number}]}"),
			rows: list("2025-01-01T00:00:00|A|p|1.5|∅|∅", `2025-01-02T00:00:00|A|p|∅|∅|∅|{"line":3,"values":{"value":"ERR"}…`)},
		{name: "long: rows of a point need not be adjacent", file: long, sample: 1, set: list(pivot + "}"),
			columns: "timestamp timestamp[us], instrument string, p float64, t int64", rows: list("2025-01-01T10:00:00|A|1.5|7", "2025-01-01T11:00:00|A|2.0|∅", "2025-01-01T10:00:00|B|3.0|∅")},
		{name: "long: a second value", file: long + "2025-01-01 10:00,A,p,1.50\n2025-01-01 10:00,B,p,4\n", set: list(pivot + "}"),
			rows: list("2025-01-01T10:00:00|A|1.5|7", "2025-01-01T11:00:00|A|2.0|∅", `2025-01-01T10:00:00|B|3.0|∅|{"line":7,"values":{"p":"4"}…`)},
		{name: "long: listed variables", file: long, set: list(pivot + ", variables: [{column: t, name: heat, type: number, unit: C}]}"),
			columns: "timestamp timestamp[us], instrument string, heat float64 (C)", rows: list("2025-01-01T10:00:00|A|7.0"), notice: `does not list their names: "p"`},
		{name: "long: a further key", file: "at,sensor,what,value,depth\n2025-01-01,A,p,1,5\n2025-01-01,A,p,2,10\n", set: list(pivot + ", key_columns: [at, sensor, depth]}"),
			columns: "timestamp timestamp[us], instrument string, depth int64, p int64", rows: list("2025-01-01T00:00:00|A|5|1", "2025-01-01T00:00:00|A|10|2")},
		{name: "long: past the memory limit", file: long, set: list(pivot+"}", "max_pivot_bytes=1000"), fails: "set `emit: values`"},
		{name: "long: values", file: long, set: list(pivot + ", emit: values, prefix_variables: true, variables: [{column: t, unit: C}]}"), rows: list("2025-01-01T10:00:00|A|A_t|7.0|∅|C")},
		{name: "an offset wins", file: "at,v\n2025-01-01T10:00+05:00,1\n2025-01-01T10:00,2\n", set: list("timezone=+01:00", "readings.instrument.name=A"), rows: list("2025-01-01T05:00:00Z|A|1", "2025-01-01T09:00:00Z|A|2")},
		{name: "days of the year and 2400", file: "2024,60,5,1\n2024,366,2400,2\n", set: list("readings={instrument: {name: A}, timestamp: {columns: [1, 2, 3], format: '%Y %j %H%M'}}"),
			rows: list("2024-02-29T00:05:00|A|1", "2025-01-01T00:00:00|A|2")},
		{name: "rows with no timestamp or instrument", file: "at,s,v\n2025-01-01,A,1\n,A,2\nsoon,A,3\n2025-01-02,,4\n", set: list("readings={timestamp: {columns: at}, instrument: {column: s}}"),
			rows: list("2025-01-01T00:00:00|A|1", `∅|A|2|{"line":3,"reason":"the row has no timestamp"}`, `∅|A|3|{"line":4,"values":{"timestamp":"soon"}…`, `2025-01-02T00:00:00|∅|4|{"line":5,"reason":"the row has no instrument"}`)},
		{name: "a date with no time is not midnight", file: "made,d,t,v\n2020-01-01,2025-01-01,23:00,1\n2020-01-01,2025-01-01,,2\n", set: list("readings={instrument: {name: A}, variables: [{column: v}]}"),
			rows: list("2025-01-01T23:00:00|A|1", `∅|A|2|{"line":3,"values":{"timestamp":"2025-01-01 ?"}…`), notice: `taken from "d", "t"`},
		{name: "two-digit years", file: "at,v\n25/01/13 01:00,1\n", set: list("readings.instrument.name=A"), fails: "set `date_order` to dmy, mdy or ymd"},
		{name: "values with two readings", file: "at,v\n2025-01-01,\"1,234\"\n", set: list("readings={emit: values, instrument: {name: A}}"), rows: list("2025-01-01T00:00:00|A|v|∅|1,234|∅"), notice: "set `decimal`"},
		{name: "no timestamp at all", file: "at,v\n1700000000,1\n", set: list("readings.timestamp.columns=at"), fails: `line 2: no row has a timestamp that can be read; the first is "1700000000"`},
		{name: "a column that the file lacks", file: wide, set: list("readings.variables=[{column: flow}]"), fails: `"flow", but the file has only "date", "time", "sensor", "p", "t"`},
		{name: "rows against the order", file: "at,v\n2025-01-02,1\n2025-01-01,2\n", set: list("readings={instrument: {name: A}, timestamp: {order: oldest_first}}"),
			rows: list("2025-01-02T00:00:00|A|1", "2025-01-01T00:00:00|A|2"), notice: "against the order oldest_first were kept (count: 1), on line 3"},
		{name: "repeated timestamps", file: "at,v\n2025-01-01,1\n2025-01-02,2\n2025-01-01,3\n", set: list("readings.instrument.name=A"),
			rows: list("2025-01-01T00:00:00|A|1", "2025-01-02T00:00:00|A|2", "2025-01-01T00:00:00|A|3"), notice: "repeated timestamps were kept (count: 1), on line 4"},
		{name: "JSON, with a key that comes late", file: `{"at":"2025-01-01","p":1}` + "\n" + `{"at":"2025-01-02","p":2,"t":3}`, sample: 1, set: list("readings.instrument.name=A"),
			rows: list("2025-01-01T00:00:00|A|1|∅", "2025-01-02T00:00:00|A|2|3")},
	}
}

func TestReadings(t *testing.T) { check(t, readingsExamples()) }

func TestTheRepeatedHour(t *testing.T) {
	for _, tt := range []struct{ name, order, local, want string }{
		{"oldest first", "oldest_first", "02:00 02:30 02:00 02:30", "00:00 00:30 01:00 01:30"},
		{"newest first", "newest_first", "03:00 02:30 02:00 02:30 02:00", "02:00 01:30 01:00 00:30 00:00"},
		{"the rows show the order", "", "01:30 02:00 02:30 02:00 02:30 03:00", "23:30 00:00 00:30 01:00 01:30 02:00"},
		{"hourly", "", "01:00 02:00 02:00 03:00", "23:00 00:00 01:00 02:00"},
		{"a file that ends in the first pass", "", "01:00 01:30 02:00", "23:00 23:30 00:00"},
		{"one pass only", "oldest_first", "01:00 02:00 03:00", "23:00 ? 02:00"},
		{"a lone row", "oldest_first", "02:30", "?"},
		{"sorted by the local clock", "oldest_first", "02:00 02:00 02:30 02:30 03:00", "? ? ? ? 02:00"},
		{"turning back twice", "oldest_first", "02:30 02:10 02:40 02:20", "? ? ? ?"},
	} {
		for _, shape := range []string{"layout: wide", "layout: long, name_column: what, value_column: v", "emit: values, variables: [{column: v}]"} {
			t.Run(tt.name+", "+shape, func(t *testing.T) {
				file := "at,sensor,what,v\n"
				for i, clock := range strings.Fields(tt.local) {
					file += fmt.Sprintf("2025-10-26 %s,A,p,%d\n2025-10-26 %[1]s,B,p,%[2]d\n", clock, i)
				}
				options := optionsFor(t, berlin, fmt.Sprintf("readings={%s, instrument: {column: sensor}, timestamp: {order: '%s'}}", shape, tt.order))
				options.tuning.Sample, options.tuning.Block = 1, 1
				var got [2][]string
				for i, row := range everyWay(t, file, options).rows {
					clock := "?"
					if !strings.HasPrefix(row, "∅") {
						clock = row[len("2025-10-26T"):][:len("00:00")]
					}
					got[i%2] = append(got[i%2], clock)
				}
				if strings.Join(got[0], " ") != tt.want || strings.Join(got[1], " ") != tt.want {
					t.Errorf("got %v, want %s for each instrument", got, tt.want)
				}
			})
		}
	}
}
