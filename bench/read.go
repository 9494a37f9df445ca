package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed"
)

// timeReaders loads a workload, and then times each way to read it back beside a consumer that decodes nothing.
func (r *rig) timeReaders(ctx context.Context, work string, w workload, speed measure) ([]line, error) {
	if _, err := r.load(ctx, worker, w); err != nil {
		return nil, err
	}
	if err := errors.Join(r.verifyRead(ctx, "arrow", countArrowRows, w), r.verifyRead(ctx, "ndjson", countLines, w)); err != nil {
		return nil, err
	}
	runs, err := r.inTurns(
		timed(func() error { return r.eachMessage(ctx, func(jetstream.Msg) error { return nil }) }),
		timed(func() error { return r.readWithPackage(ctx, w) }),
		timed(func() error { return r.readCommand(ctx, "arrow").Run() }),
		timed(func() error { return r.readCommand(ctx, "ndjson").Run() }),
	)
	if err != nil {
		return nil, err
	}
	var lines []line
	for i, reader := range []string{"`feed`", "`worker read` to Arrow", "`worker read` to NDJSON"} {
		lines = append(lines, speed.compare(reader+", "+work, runs[i+1], "bare consumer", runs[0]))
	}
	return lines, nil
}

func timed(work func() error) trial {
	return func() (cost, error) {
		began := time.Now()
		err := work()
		return cost{wall: time.Since(began)}, err
	}
}

func (r *rig) readWithPackage(ctx context.Context, w workload) error {
	reader, err := feed.NewReader(ctx, r.JS.Conn(), r.cfg.Output.Stream)
	if err != nil {
		return err
	}
	selection, err := reader.Select(ctx, feed.Query{Feed: feedName})
	if err != nil {
		return err
	}
	rows := 0
	for _, load := range selection.Loads {
		for batch, err := range load.Batches(ctx) {
			if err != nil {
				return err
			}
			rows += int(batch.NumRows())
		}
	}
	return expectRows(rows, w.rows())
}

// readCommand writes to the null device unless it is given a pipe.
func (r *rig) readCommand(ctx context.Context, format string) *exec.Cmd {
	command := r.command(ctx, r.worker, "read", "--feed", feedName, "--format", format)
	command.Stderr = os.Stderr
	return command
}

// verifyRead is a run of its own, because counting through a pipe would be timed with the reader.
func (r *rig) verifyRead(ctx context.Context, format string, count func(io.Reader) (int, error), w workload) error {
	command := r.readCommand(ctx, format)
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	rows, err := count(output)
	if err := errors.Join(err, output.Close(), command.Wait(), expectRows(rows, w.rows())); err != nil {
		return fmt.Errorf("worker read --format %s: %w", format, err)
	}
	return nil
}

func countLines(text io.Reader) (count int, err error) {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 1<<20), math.MaxInt)
	for lines.Scan() {
		count++
	}
	return count, lines.Err()
}
