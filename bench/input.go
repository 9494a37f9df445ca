package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// object is a CSV file with a header.
type object struct {
	content []byte
	rows    int
}

// input is the file that every workload is cut from.
type input struct {
	name    string
	content []byte
	ends    []int // of the header, then of each row
}

// readInput reads a file or, without one, makes orders of about a size.
func readInput(path string, size int) (in input, err error) {
	if in.name = path; path == "" {
		in.name, in.content = "generated orders", orders(size)
	} else if in.content, err = os.ReadFile(path); err != nil {
		return in, err
	}
	records := csv.NewReader(bytes.NewReader(in.content))
	records.ReuseRecord = true
	for {
		switch _, err := records.Read(); {
		case errors.Is(err, io.EOF) && len(in.ends) > 1:
			return in, nil
		case err != nil:
			return in, fmt.Errorf("%s must be comma-separated, with a header and rows: %w", in.name, err)
		}
		in.ends = append(in.ends, int(records.InputOffset()))
	}
}

func (in input) whole() object { return object{in.content, len(in.ends) - 1} }

// cut makes files of about a size from successive rows, and starts over when too few are left.
func (in input) cut(count, size int) (objects []object) {
	header, last := in.content[:in.ends[0]], len(in.ends)-1
	for from := 0; len(objects) < count; {
		to, _ := slices.BinarySearch(in.ends, in.ends[from]+max(size-len(header), 1))
		if to > last && from > 0 {
			from = 0
			continue
		}
		to = min(to, last)
		objects = append(objects, object{slices.Concat(header, in.content[in.ends[from]:in.ends[to]]), to - from})
		from = to
	}
	return objects
}

var words = strings.Fields("anchor barrel cable dynamo engine filter gasket hinge ingot jigsaw kettle lever mallet " +
	"needle oxide piston quartz rivet spindle timber union vessel washer yarn zinc Malmö Kraków")

// orders is the same for the same size. It has every common type, quoted commas, empty cells and some non-ASCII text.
func orders(size int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	phrase := func(most int) string {
		text := words[random.IntN(len(words))]
		for range random.IntN(most) {
			if random.IntN(10) == 0 {
				text += ","
			}
			text += " " + words[random.IntN(len(words))]
		}
		if strings.Contains(text, ",") {
			return strconv.Quote(text)
		}
		return text
	}
	statuses := []string{"open", "shipped", "returned", "cancelled"}
	text := append(make([]byte, 0, size+1024), "order_id,customer_id,customer,day,quantity,amount,paid,status,note\n"...)
	for row := 0; len(text) < size; row++ {
		day, note := time.Date(2026, 1, 1+row/30_000, 0, 0, 0, 0, time.UTC), ""
		if random.IntN(10) >= 3 {
			note = phrase(6)
		}
		text = fmt.Appendf(text, "%d,%d,%s,%s,%d,%.2f,%t,%s,%s\n", 1_000_000+row, 1+random.IntN(5_000_000), phrase(3), day.Format(time.DateOnly),
			1+random.IntN(199), 400*(random.ExpFloat64()+random.ExpFloat64()), random.IntN(5) > 0, statuses[random.IntN(len(statuses))], note)
	}
	return text
}
