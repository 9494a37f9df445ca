package parse

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/format/xlsx/xlsxtest"
)

// A generator returns a cell, and the text that it must be shown as once it is typed.
type generator func(r *rand.Rand) (cell, shown string)

func timesIn(layout, shownAs string, unit time.Duration) generator {
	return func(r *rand.Rand) (string, string) {
		at := time.Unix(r.Int64N(6e9)-2e9, r.Int64N(1e9)).UTC().Truncate(unit)
		written := at
		if strings.Contains(layout, "07") {
			written = at.In(time.FixedZone("", 1800*(r.IntN(9)-4)))
		}
		return written.Format(layout), at.Format(shownAs)
	}
}

var generators = []generator{
	func(r *rand.Rand) (string, string) {
		text := strconv.FormatInt(int64(r.Uint64())>>r.IntN(64), 10)
		return text, text
	},
	func(r *rand.Rand) (string, string) {
		text := strconv.FormatFloat(float64(r.IntN(1e6))+0.001+r.Float64()*0.99, 'f', -1, 64)
		return text, text
	},
	func(r *rand.Rand) (string, string) {
		i := r.IntN(4)
		return list("true", "TRUE", "false", "False")[i], strconv.FormatBool(i < 2)
	},
	func(r *rand.Rand) (string, string) {
		text := "x"
		for range r.IntN(12) {
			text += list("é", "😀", `"`, ",", ";", "\n", " ", "\t", "a long run of plain words")[r.IntN(9)]
		}
		return text + "y", render.Safe(text + "y")
	},
	timesIn(time.DateOnly, time.DateOnly, 24*time.Hour),
	timesIn("2.1.2006", time.DateOnly, 24*time.Hour),
	timesIn("Jan 2, 2006 3:04:05 PM", "2006-01-02T15:04:05", time.Second),
	timesIn(time.RFC3339, time.RFC3339, time.Second),
	timesIn("15:04:05", "15:04:05", time.Second),
}

func randomTable(t *testing.T, r *rand.Rand) (file string, rows []string) {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	w.Comma, w.UseCRLF = rune(",;\t|"[r.IntN(4)]), r.IntN(2) == 0
	columns, names := []generator{generators[0]}, []string{"id"}
	for i := range 1 + r.IntN(8) {
		columns, names = append(columns, generators[r.IntN(len(generators))]), append(names, fmt.Sprint("name", i))
	}
	records := [][]string{names}
	for range 200 + r.IntN(1500) {
		record, shown := make([]string, len(columns)), slices.Repeat([]string{render.Null}, len(columns))
		for c, generate := range columns {
			if c == 0 || r.IntN(8) > 0 {
				record[c], shown[c] = generate(r)
			}
			if w.UseCRLF {
				shown[c] = strings.ReplaceAll(shown[c], `\n`, `\r\n`)
			}
		}
		records, rows = append(records, record), append(rows, strings.Join(shown, "|"))
	}
	if err := w.WriteAll(records); err != nil {
		t.Fatal(err)
	}
	return out.String(), rows
}

func rounds() uint64 {
	if testing.Short() {
		return 3
	}
	return 30
}

func TestRandomTablesComeBackWhole(t *testing.T) {
	for seed := range rounds() {
		r := rand.New(rand.NewPCG(seed, 1))
		file, rows := randomTable(t, r)
		options := optionsFor(t)
		options.tuning.Sizes = cells.Sizes{Sample: 20_000, Block: 1 + r.IntN(5000)}
		if got := everyWay(t, file, options); got.err != nil || !slices.Equal(got.rows, rows) {
			t.Fatalf("seed %d: %v\n%s\n%q", seed, got.err, difference(strings.Join(got.rows, "\n"), strings.Join(rows, "\n")), got.notices)
		}
	}
}

func TestDamagedTablesReadTheSameEveryWay(t *testing.T) {
	for seed := range rounds() {
		r := rand.New(rand.NewPCG(seed, 2))
		file, _ := randomTable(t, r)
		for range r.IntN(100) {
			if at := r.IntN(len(file)); utf8.RuneStart(file[at]) {
				file = file[:at] + list(`"`, "\n", ",", ";", "\r", " ", `\`, "\n\n", "x")[r.IntN(9)] + file[at:]
			}
		}
		options := optionsFor(t, "max_broken_percent=100")
		options.tuning.Sizes = cells.Sizes{Sample: 3000}
		want := everyWay(t, file, options)
		options.tuning.Block = 1 + r.IntN(2000)
		if got := everyWay(t, file, options); got.String() != want.String() {
			t.Fatalf("seed %d: the size of blocks matters:\n%s", seed, difference(got.String(), want.String()))
		}
	}
}

var tokens = regexp.MustCompile(`[a-z]+`)

// checkNothingIsLost finds each word of a file in its names, units, rows or notices.
func checkNothingIsLost(t *testing.T, file string, got outcome) {
	kept := strings.Join(slices.Concat(got.json, got.notices), " ")
	if got.err != nil || strings.Contains(kept, "…") || strings.Contains(kept, " more") || strings.Contains(kept, "were skipped on") {
		return
	}
	for _, field := range got.schema {
		kept += " " + field.Source() + " " + field.Unit
	}
	for _, word := range tokens.FindAllString(file, -1) {
		if !strings.Contains(kept, word) {
			t.Fatalf("%q is lost from %q:\n%s", word, file, got)
		}
	}
}

func FuzzDetector(f *testing.F) {
	for _, e := range detectionExamples() {
		if len(e.file) < 1000 {
			f.Add(e.file, uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, file string, sample uint8) {
		options := optionsFor(t, "infer_types=false")
		options.Settings.Format, options.tuning.Sizes = "csv", cells.Sizes{Sample: int(sample), Block: 9}
		if got := everyWay(t, file, options); utf8.ValidString(file) && !strings.Contains(strings.ToLower(file), "sep=") {
			checkNothingIsLost(t, file, got)
		}
	})
}

func FuzzDelimited(f *testing.F) {
	dialects := [][]string{
		{"delimiter=comma"}, {"delimiter=semicolon", `escape=\`, "missing=[-9, x]"}, {"delimiter=whitespace", "comment=#"}, {"delimiter=' *: *'", "trim=false"},
		{"delimiter=tab", "skip_empty_lines=false", "quote=none"}, {berlin, "readings={}"}, {berlin, "readings={layout: long, name_column: 2, value_column: 3}"}, {"readings={emit: values}"},
	}
	for i, e := range append(readingsExamples(), detectionExamples()[16:]...) {
		f.Add(e.file, uint8(i), uint8(i*7))
	}
	parsers := make([]Options, len(dialects))
	for i, set := range dialects {
		parsers[i] = optionsFor(f, set...)
	}
	f.Fuzz(func(t *testing.T, file string, dialect, sample uint8) {
		options := parsers[int(dialect)%len(parsers)]
		options.tuning.Sizes = cells.Sizes{Sample: int(sample), Block: 9}
		everyWay(t, file, options)
	})
}

// holds reports whether a parsed value has all that encoding/json found.
func holds(got, want any) bool {
	switch want := want.(type) {
	case nil:
		return got == nil
	case map[string]any, []any:
		if text, isText := got.(string); isText {
			return json.Valid([]byte(text))
		}
		if elements, isList := want.([]any); isList {
			gotElements, _ := got.([]any)
			return slices.EqualFunc(gotElements, elements, holds)
		}
		members, _ := got.(map[string]any)
		for key, member := range want.(map[string]any) {
			if key != "" && key != "_rescued" && !holds(members[key], member) {
				return false
			}
		}
		return members != nil
	case json.Number:
		a, _, errA := big.ParseFloat(fmt.Sprint(got), 10, 53, big.ToNearestEven)
		b, _, errB := big.ParseFloat(want.String(), 10, 53, big.ToNearestEven)
		return fmt.Sprint(got) == want.String() || errA == nil && errB == nil && (a.Cmp(b) == 0 || b.MantExp(nil) < -1000)
	case string:
		return got == want || len(want) <= 4 && got == nil || strings.TrimSpace(want) == "" || strings.ContainsAny(want, "0123456789") && got != nil
	}
	return fmt.Sprint(got) == fmt.Sprint(want)
}

func decodeJSON(text string) (decoded any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	return decoded
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":1,"b":[1.5,null],"c":{"d":"x\u00e9\n"}}`, `{"b":[],"a":-2e3,"c":null,"e":[{"f":true}]}`, uint8(0))
	f.Add(`{"a" : "\ud83d\ude00"}`, `[1,{"a":2}]`, uint8(1))
	f.Fuzz(func(t *testing.T, first, second string, sample uint8) {
		options := optionsFor(t, "format=json")
		options.tuning.Sizes = cells.Sizes{Sample: int(sample), Block: 5}
		everyWay(t, first+"\n"+second, options)
		file := `[{"k":1},` + first + "," + second + "]"
		got := everyWay(t, file, options)
		if !json.Valid([]byte(file)) || !utf8.ValidString(file) {
			if got.err == nil && !strings.Contains(file, "NaN") && !strings.Contains(file, "Infinity") && !strings.Contains(first+second, "]") {
				t.Fatalf("%q is not JSON, but gave\n%s", file, got)
			}
			return
		}
		if got.err != nil {
			if !strings.Contains(got.err.Error(), "deep") {
				t.Fatalf("%q is JSON, but gave %v", file, got.err)
			}
			return
		}
		for i, want := range decodeJSON(file).([]any) {
			if row := decodeJSON(got.json[i]).(map[string]any); row["_rescued"] == nil && !holds(row, want) {
				t.Fatalf("record %d of %q became %s", i, file, got.json[i])
			}
		}
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(xlsxtest.Sheet("k|v", "1|a &amp; _x000D_<![CDATA[b]]>", `<c r="C3" t="s"><v>1</v></c>`, xlsxtest.Styled(2, "44000.5")+`|<c t="e"><v>#REF!</v></c>`))
	far := regexp.MustCompile(`\d{5}["']`) // far rows are only slow
	f.Fuzz(func(t *testing.T, rows string) {
		if !far.MatchString(rows) {
			everyWay(t, xlsxtest.Workbook(t, rows), optionsFor(t))
		}
	})
}
