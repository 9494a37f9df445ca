package main

import (
	"fmt"
	"runtime"
	"slices"
)

// line is a row of the table, which is Markdown.
type line struct{ work, ours, baseline, theirs, ratio string }

func (l line) String() string {
	return fmt.Sprintf("| %-42s | %-16s | %-14s | %-16s | %-22s |", l.work, l.ours, l.baseline, l.theirs, l.ratio)
}

func printHeading(in input, rounds int) {
	fmt.Printf("%s, %.0f MB in %d rows; medians of %d rounds on %d cores, %s/%s, %s\n\n",
		in.name, float64(len(in.content))/1e6, in.whole().rows, rounds, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Println(line{"Work", "arrowfeed", "Baseline", "Its figure", "Ratio (range)"})
	fmt.Println(line{"---", "---", "---", "---", "---"})
}

// measure turns the cost of a run into a figure.
type measure struct {
	unit string
	of   func(cost) float64
}

func (w workload) megabytesPerSecond() measure {
	return measure{"MB/s", func(c cost) float64 { return float64(w.bytes()) / 1e6 / c.wall.Seconds() }}
}

func (w workload) megabytesPerCPUSecond() measure {
	return measure{"MB/CPU s", func(c cost) float64 { return float64(w.bytes()) / 1e6 / c.cpu.Seconds() }}
}

func (w workload) filesPerSecond() measure {
	return measure{"files/s", func(c cost) float64 { return float64(len(w.objects)) / c.wall.Seconds() }}
}

var milliseconds = measure{"ms", func(c cost) float64 { return c.wall.Seconds() * 1000 }}

var peakMebibytes = measure{"MiB", func(c cost) float64 { return float64(c.peakMemory) / (1 << 20) }}

func (m measure) figures(runs []cost) (figures []float64) {
	for _, run := range runs {
		figures = append(figures, m.of(run))
	}
	return figures
}

// compare gives the ratio of the medians, and the lowest and highest ratio within a round.
func (m measure) compare(work string, ours []cost, baseline string, theirs []cost) line {
	our, their := m.figures(ours), m.figures(theirs)
	ratios := make([]float64, len(our))
	for round := range ratios {
		ratios[round] = our[round] / their[round]
	}
	return line{
		work, fmt.Sprintf("%.0f %s", median(our), m.unit), baseline, fmt.Sprintf("%.0f %s", median(their), m.unit),
		fmt.Sprintf("%.2fx (%.2f to %.2f)", median(our)/median(their), slices.Min(ratios), slices.Max(ratios)),
	}
}

// memoryLine gives the highest peak of any round, or no line where that cannot be measured.
func memoryLine(work string, runs map[contender][]cost) []line {
	peak := peakMebibytes
	our, their := slices.Max(peak.figures(runs[worker])), slices.Max(peak.figures(runs[stock]))
	if our == 0 {
		return nil
	}
	return []line{{work + ", peak memory", fmt.Sprintf("%.0f %s", our, peak.unit), "stock pipeline", fmt.Sprintf("%.0f %s", their, peak.unit), ""}}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
