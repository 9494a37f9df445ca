package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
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
	in.name = path
	if path == "" {
		in = input{name: "generated orders", content: orders(size)}
	} else if in.content, err = os.ReadFile(path); err != nil {
		return in, err
	}
	records := csv.NewReader(bytes.NewReader(in.content))
	records.ReuseRecord = true
	for {
		_, err := records.Read()
		switch {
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
	header := in.content[:in.ends[0]]
	last := len(in.ends) - 1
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
