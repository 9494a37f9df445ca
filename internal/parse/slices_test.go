package parse

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"arrowfeed/internal/schema"
)

// cell is a value as a file has it, and what its writer meant: a number, a date, or "" for the text itself.
type cell struct{ text, meaning string }

// convention is how one writer spells numbers and dates.
type convention struct{ delimiter, decimal, group, date string }

func (c convention) number(whole int, fraction string, grouped bool) cell {
	digits := strconv.Itoa(whole)
	n := cell{text: digits, meaning: digits}
	for at := len(digits) - 3; grouped && at > 0; at -= 3 {
		n.text = n.text[:at] + c.group + n.text[at:]
	}
	if fraction != "" {
		n.text += c.decimal + fraction
		n.meaning += "." + fraction
	}
	return n
}

// kindsOfColumn each make the cell of a row.
func (c convention) kindsOfColumn(r *rand.Rand) []func(row int) cell {
	size := func() int { return r.IntN([]int{10, 2000, 3_000_000}[r.IntN(3)]) }
	fraction := func() string { return strconv.Itoa(r.IntN(1000)) }
	dressed := func(n cell, before, after string) cell { return cell{before + n.text + after, n.meaning} }
	negative := func(n cell) cell { return cell{n.text, "-" + n.meaning} }
	either := func(usual func() cell, rare ...func() cell) func(int) cell {
		return func(int) cell {
			if r.IntN(4) == 0 {
				return rare[r.IntN(len(rare))]()
			}
			return usual()
		}
	}
	word := func(texts ...string) func() cell { return func() cell { return cell{text: texts[r.IntN(len(texts))]} } }
	integer := func() cell { return c.number(size(), "", false) }
	float := func() cell { return c.number(size(), fraction(), false) }
	amount := func() cell { return c.number(size(), fraction(), true) }
	firstDay := time.Date(1990+r.IntN(45), time.Month(1+r.IntN(12)), 1+r.IntN(28), 0, 0, 0, 0, time.UTC)
	return []func(int) cell{
		either(integer, float),
		either(func() cell { return c.number(size(), "", true) }, integer, amount),
		either(float, word("ERR", "off", "<5")),
		either(integer, word("XL", "A-77", "B-12", "14A")),
		either(integer, word("02134", "99999999999999999999")),
		either(integer, word("12E3", "41E02")),
		either(float, func() cell { return c.number(1_234_567_890_123_456+size(), "789"+fraction(), false) }),
		either(func() cell { return dressed(amount(), "$", "") }, amount, func() cell { return negative(dressed(amount(), "($", ")")) }),
		either(float, func() cell { return negative(dressed(float(), "", "-")) }),
		either(func() cell { return dressed(float(), "", "%") }, word("none")),
		func(row int) cell {
			day := firstDay.AddDate(0, 0, row)
			return cell{day.Format(c.date), day.Format(time.DateOnly)}
		},
	}
}

// keeps reports whether a value that was read back says what the cell did.
func (c cell) keeps(value json.RawMessage, rescued string, wasRescued bool) bool {
	if wasRescued {
		return rescued == c.text
	}
	got := strings.Trim(string(value), `"`)
	gotNumber, isNumber := new(big.Rat).SetString(got)
	meant, meansNumber := new(big.Rat).SetString(c.meaning)
	switch {
	case got == "null":
		return c.text == "" || c.text == "NA" || c.text == "-"
	case isNumber && meansNumber && value[0] != '"':
		return gotNumber.Cmp(meant) == 0
	case isNumber && strings.Contains(c.text, "E") && value[0] != '"':
		return false // nothing in these columns is plainly a float
	}
	return got == c.text || got == c.meaning
}

func TestSlicesInAnyOrderLoseNoValue(t *testing.T) {
	conventions := []convention{
		{"\t", ".", ",", "02/01/2006"}, {"\t", ".", ",", "01/02/06"}, {"|", ".", " ", "06-01-02"},
		{";", ",", ".", "02.01.06"}, {";", ",", " ", "2006-01-02"}, {";", ".", "'", "02.01.2006"},
	}
	var loaded, failed int
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 12))
		c := conventions[r.IntN(len(conventions))]
		table := generatedTable(r, c)
		var feed schema.Memory
		var batches []arrow.Record
		var arrived []string
		for _, file := range slicesOf(r, table, c.delimiter) {
			options := optionsFor(t, "header_row=1", "first_data_row=2", "footer=false")
			options.tuning.Sample = []int{0, 1, 60}[r.IntN(3)]
			trial := feed
			o, more := load(t, strings.NewReader(file), options, &trial)
			if o.err != nil { // a dead letter, which loses nothing
				failed++
				continue
			}
			loaded++
			feed = trial
			batches = append(batches, more...)
			arrived = append(arrived, file)
		}
		got := outcome{schema: feed.Columns}
		got.addRows(t, batches)
		if problem := changedValue(t, table, got.json); problem != "" {
			t.Fatalf("seed %d: %s, from\n%s", seed, problem, strings.Join(arrived, "\n"))
		}
	}
	if failed > loaded/20 {
		t.Errorf("%d files failed, and only %d loaded", failed, loaded)
	}
}

func generatedTable(r *rand.Rand, c convention) [][]cell {
	kinds := c.kindsOfColumn(r)
	chosen := r.Perm(len(kinds))[:3]
	table := make([][]cell, 2+r.IntN(25))
	for row := range table {
		for _, kind := range chosen {
			next := kinds[kind](row)
			if r.IntN(8) == 0 {
				next = cell{text: []string{"", "NA", "-"}[r.IntN(3)]}
			}
			table[row] = append(table[row], next)
		}
	}
	return table
}

// slicesOf cuts a table into files, in any order. Each row begins with its position.
func slicesOf(r *rand.Rand, table [][]cell, delimiter string) (files []string) {
	for at := 0; at < len(table); {
		file := strings.Join(list("row", "c0", "c1", "c2"), delimiter) + "\n"
		for end := min(at+1+r.IntN(6), len(table)); at < end; at++ {
			file += strings.Join(list(strconv.Itoa(at), table[at][0].text, table[at][1].text, table[at][2].text), delimiter) + "\n"
		}
		files = append(files, file)
	}
	r.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return files
}

func changedValue(t *testing.T, table [][]cell, rows []string) string {
	for _, line := range rows {
		var values map[string]json.RawMessage
		var row struct {
			Row     int
			Rescued string `json:"_rescued"`
		}
		var rescued struct{ Values map[string]string }
		if json.Unmarshal([]byte(line), &values) != nil || json.Unmarshal([]byte(line), &row) != nil {
			t.Fatalf("%s is not a row", line)
		}
		if row.Rescued != "" && json.Unmarshal([]byte(row.Rescued), &rescued) != nil {
			t.Fatalf("%s is not an entry", row.Rescued)
		}
		for i, written := range table[row.Row] {
			name := "c" + strconv.Itoa(i)
			text, wasRescued := rescued.Values[name]
			if !written.keeps(values[name], text, wasRescued) {
				return fmt.Sprintf("%s was %q, and reads as %s", name, written.text, line)
			}
		}
	}
	return ""
}
