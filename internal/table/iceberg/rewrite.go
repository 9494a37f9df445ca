package iceberg

import (
	"context"
	"maps"
	"slices"
	"strings"

	arrow18 "github.com/apache/arrow-go/v18/arrow"
	array18 "github.com/apache/arrow-go/v18/arrow/array"
	ice "github.com/apache/iceberg-go"

	"arrowfeed/internal/table"
)

// loadSet holds the loads whose rows are to go.
type loadSet struct {
	all map[table.Load]bool
	// sorted is by source, and is made when it is needed.
	sorted []table.Load
}

func (s *loadSet) add(load table.Load) {
	if s.all == nil {
		s.all = map[table.Load]bool{}
	}
	s.all[load] = true
	s.sorted = nil
}

// mayBeIn goes by a file's bounds.
func (s *loadSet) mayBeIn(file dataFile) bool {
	if s.sorted == nil {
		s.sorted = slices.SortedFunc(maps.Keys(s.all), bySource)
	}
	first, _ := slices.BinarySearchFunc(s.sorted, file.least, bySource)
	for _, load := range s.sorted[first:] {
		if load.Source > file.most.Source {
			break
		}
		if load.Generation >= file.least.Generation && load.Generation <= file.most.Generation {
			return true
		}
	}
	return false
}

func bySource(a, b table.Load) int { return strings.Compare(a.Source, b.Source) }

// spared returns the runs of rows that are of other loads.
func (s *loadSet) spared(rows arrow18.RecordBatch) (runs [][2]int64) {
	sources, generations := rows.Column(0).(*array18.String), rows.Column(1).(*array18.Int64)
	for row := range int(rows.NumRows()) {
		last := len(runs) - 1
		switch {
		case s.all[table.Load{Source: sources.Value(row), Generation: int(generations.Value(row))}]:
		case last >= 0 && runs[last][1] == int64(row):
			runs[last][1]++
		default:
			runs = append(runs, [2]int64{int64(row), int64(row) + 1})
		}
	}
	return runs
}

// rewrite replaces the data files that hold doomed rows, or values of another type.
func (d *draft) rewrite(ctx context.Context, doomed *loadSet) error {
	manifests, err := d.manifests.current(d.base)
	if err != nil {
		return err
	}
	for _, manifest := range manifests {
		for _, file := range manifest.files {
			going, err := d.countDoomed(ctx, file, doomed)
			switch {
			case err != nil:
			case going == file.rows:
				d.removed[file.path] = true
			case going > 0 || d.layout.converts:
				if err = d.startLoad(); err == nil {
					err = d.move(ctx, file, doomed)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// countDoomed reads two columns of a file, and only if its bounds leave a doubt.
func (d *draft) countDoomed(ctx context.Context, file dataFile, doomed *loadSet) (int64, error) {
	switch {
	case !doomed.mayBeIn(file):
		return 0, nil
	case file.least == file.most:
		return file.rows, nil
	}
	going := file.rows
	loads := ice.NewSchema(0, d.old.schema.Field(0), d.old.schema.Field(1))
	err := d.base.read(ctx, file, loads, func(rows arrow18.RecordBatch) error {
		for _, run := range doomed.spared(rows) {
			going -= run[1] - run[0]
		}
		return nil
	})
	return going, err
}

// move writes a file's rows again, but for the doomed.
func (d *draft) move(ctx context.Context, file dataFile, doomed *loadSet) error {
	d.removed[file.path] = true
	from := d.layout
	if d.layout.converts {
		from = d.old
	}
	return d.base.read(ctx, file, from.schema, func(rows arrow18.RecordBatch) (err error) {
		runs := doomed.spared(rows)
		if d.layout.converts {
			if rows, err = d.layout.convert(rows, from); err != nil {
				return err
			}
		}
		rows = d.layout.relabel(rows)
		for _, run := range runs {
			if err := d.write(rows.NewSlice(run[0], run[1])); err != nil {
				return err
			}
		}
		return nil
	})
}
