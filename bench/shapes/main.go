// Command shapes writes inputs for timing the parser: go run ./bench/shapes DIR [MB].
package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// shape is a header, and a way to write row i.
type shape struct {
	header string
	row    func(r *rand.Rand, i int) string
}

var (
	plain   = strings.Fields("anchor basin cable drum engine flange girder hatch inlet jetty keel lock mast")
	foreign = strings.Fields("Überlauf écluse río насос уровень 水位 ポンプ 압력 μέτρηση çıkış 🌊")
	start   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func words(r *rand.Rand, from []string, most int) string {
	picked := make([]string, 1+r.IntN(most))
	for i := range picked {
		picked[i] = from[r.IntN(len(from))]
	}
	return strings.Join(picked, " ")
}

func joined(count int, separator string, cell func(c int) string) string {
	cells := make([]string, count)
	for c := range cells {
		cells[c] = cell(c)
	}
	return strings.Join(cells, separator)
}

func names(count int) string {
	return joined(count, ",", func(c int) string { return fmt.Sprint("v", c) })
}

func minute(i int) time.Time { return start.Add(time.Duration(i) * time.Minute) }

var shapes = map[string]shape{
	"quoted-crlf.csv": {`"id","name","day","amount","note"` + "\r", func(r *rand.Rand, i int) string {
		return fmt.Sprintf(`"%d","%s","%s","%.2f","%s"`+"\r", i, words(r, plain, 2), minute(i).Format(time.DateOnly), r.Float64()*900, words(r, plain, 6))
	}},
	"semicolons.csv": {"date;time;sensor;a;b;c;d", func(r *rand.Rand, i int) string {
		numbers := joined(4, ";", func(c int) string { return strconv.FormatFloat(r.NormFloat64()*50, 'f', 1+c, 64) })
		return fmt.Sprintf("%s;P%d;%s", minute(i/4).Add(time.Hour*300).Format("02.01.2006;15:04:05"), i%4, strings.ReplaceAll(numbers, ".", ","))
	}},
	"nulls.csv": {names(24), func(r *rand.Rand, i int) string {
		return joined(24, ",", func(c int) string {
			if c > 0 && r.IntN(10) < 7 {
				return ""
			}
			return []string{strconv.Itoa(i), strconv.FormatFloat(r.Float64()*100, 'f', 2, 64), words(r, plain, 1)}[c%3]
		})
	}},
	"long-integers.csv": {names(6), func(r *rand.Rand, _ int) string {
		return joined(6, ",", func(c int) string { return strconv.FormatInt(int64(r.Uint64())>>(c%3*5), 10) })
	}},
	"exponents.csv": {names(6), func(r *rand.Rand, _ int) string {
		return joined(6, ",", func(int) string { return strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(40)-20), 'e', 16, 64) })
	}},
	"dates.csv": {"iso,offset,slashes,us,named", func(r *rand.Rand, _ int) string {
		at := start.Add(time.Duration(r.Int64N(int64(900 * 24 * time.Hour))))
		return at.Format("2006-01-02 15:04:05.000000,2006-01-02T15:04:05+00:00,02/01/2006,1/2/2006 3:04:05 PM,2 Jan 2006")
	}},
	"non-ascii.csv": {"id,title,body", func(r *rand.Rand, i int) string {
		return fmt.Sprintf("%d,%s,%s", i, words(r, foreign, 3), words(r, foreign, 16))
	}},
	"sparse.ndjson": {"", func(r *rand.Rand, i int) string {
		record := fmt.Sprintf(`{"id":%d`, i)
		for key := r.IntN(8); key < 40; key += 1 + r.IntN(12) {
			record += fmt.Sprintf(`,"field_%d":%s`, key, []string{strconv.Itoa(r.IntN(1e5)), `"` + words(r, plain, 2) + `"`}[key%2])
		}
		return record + "}"
	}},
	"escaped.ndjson": {"", func(r *rand.Rand, i int) string {
		return fmt.Sprintf(`{"id": %d, "path": "C:\\logs\\%s", "message": "said \"%s\"\nto caf\u00e9 %s", "ok": %t}`,
			i, words(r, plain, 1), words(r, plain, 5), words(r, plain, 8), r.IntN(2) == 0)
	}},
	"long-layout.csv": {"at,sensor,what,value", func(r *rand.Rand, i int) string {
		return fmt.Sprintf("%s,P%d,%s,%.3f", minute(i/32).Format(time.RFC3339), i/8%4, plain[i%8], r.NormFloat64()*50)
	}},
}

func write(path string, s shape, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, r := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	for i, line := 0, s.header; size > 0 && err == nil; i, line = i+1, s.row(r, i) {
		if line != "" {
			_, err = out.WriteString(line + "\n")
		}
		size -= len(line) + 1
	}
	return errors.Join(err, out.Flush(), file.Close())
}

func run(args []string) (err error) {
	megabytes := 100
	if len(args) == 2 {
		megabytes, err = strconv.Atoi(args[1])
	}
	if len(args) == 0 || len(args) > 2 || err != nil {
		return errors.New("usage: shapes DIR [MB]")
	}
	err = os.MkdirAll(args[0], 0o755)
	for name, s := range shapes {
		err = errors.Join(err, write(filepath.Join(args[0], name), s, megabytes*1e6))
	}
	return err
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
